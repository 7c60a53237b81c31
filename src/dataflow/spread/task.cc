#include "dataflow/spread/task.h"

#include "dataflow/outputs.h"
#include "dataflow/session.h"
#include "dataflow/spread/fetched_rows.h"
#include "dataflow/spread/key_shuffle.h"
#include "dataflow/spread/refusal.h"
#include "dataflow/spread/task_supply.h"
#include "dataflow/surroundings.h"
#include "library/files/folder_table.h"
#include "library/host.h"
#include "value/time_zone.h"

namespace pqflow {
namespace {

// The driver has applied pqflow.toml, so the session must not look for it.
std::unique_ptr<Session> OpenSession(Job& job, Access& access) {
  for (const auto& [connection, token] : access.tokens)
    access.options.network.connections[connection].secret.provider = [token] { return token; };
  Definition alone = job.definition;
  alone.folders.clear();
  Options options = access.options;
  options.value_set.reset();
  options.now_utc_ticks = job.now_utc_ticks;
  auto session = std::make_unique<Session>(alone, std::move(options));
  Context& context = session->context();
  context.host->pins = std::make_shared<Pins>(std::move(job.pins));
  context.losses->guards_numbers = true;
  context.losses->garbled.Merge(job.garbled);
  return session;
}

void CheckTimeZone(const std::string& of_driver) {
  const std::string own = Locale::zone().Name();
  if (own == of_driver) return;
  throw DefinitionFault(Format("An executor's time zone is '{}', and the driver's is '{}'.", own, of_driver),
                        "Give them the same TZ, which spark.executorEnv.TZ sets for executors.");
}

void SendToDriver(const Plan& rows, const ColumnMask& columns, Blocks& sent) {
  constexpr size_t kBlockBytes = size_t{4} << 20;
  ForEachFew(rows, ScanRequest{columns}.Carrying(), kBlockBytes,
             [&](const std::vector<Batch>& batches) { sent.Send(0, batches); });
}

}  // namespace

class Task::Attempt {
 public:
  Attempt(std::string_view job, std::string_view secrets, size_t number) : number_(number) {
    RunGuarded([&] {
      UnpackJob(sites_, job, job_);
      access_ = UnpackAccess(sites_, secrets);
      session_ = OpenSession(job_, access_);
    });
    received_.emplace(context(), sites_);
    sent_.emplace(context(), sites_);
  }

  std::string Run() {
    try {
      session_->Guard([this] { Work(); });
    } catch (const Failure& failure) {
      // Running out of memory is known only here.
      if (!HasReason(report_.failure, failure.reason)) {
        report_.failure = Error(failure.reason, failure.message).WithHint(failure.hint);
        report_.is_fault = true;
      }
    }
    if (report_.failure && job_.product != Product::kRows) WarnReceivers();
    std::string packed;
    RunGuarded([&] { packed = PackReport(sites_, report_); });
    return packed;
  }

  void Receive(Blocks::Label label, std::string_view bytes) {
    sender_failed_ |= bytes.empty();
    received_->Receive(label, bytes);
  }

  std::optional<Block> NextBlock() {
    if (next_block_ == sent_->size()) return std::nullopt;
    const Blocks::Label& label = sent_->label(next_block_);
    return Block{label.peer, label.number, std::string(sent_->Bytes(next_block_++)->view())};
  }

 private:
  Context& context() { return session_->context(); }

  // Nobody reads the report of a task that runs again because its blocks were lost. So one that fails says so
  // with an empty block.
  void WarnReceivers() {
    sent_.emplace(context(), sites_);
    for (size_t partition = 0; partition < job_.partitions; ++partition) sent_->Receive({partition}, "");
  }

  void Work() {
    try {
      if (sender_failed_) {
        throw DefinitionFault("A task failed when it was run again, after its executor was lost.",
                              "Run the dataflow again, while its sources do not change.");
      }
      const Steps steps(MakePlan());
      if (steps.Fingerprint() != job_.fingerprint)
        throw CannotSpread("an executor makes another plan than the driver");
      const size_t known_listings = context().losses->Files().listings.size();
      TaskSupply supply(job_, number_, steps, sites_, *received_);
      Rerouting work(context(), job_.query);
      std::exception_ptr failure;
      try {
        Produce(steps, supply, work);
      } catch (...) {
        failure = std::current_exception();
      }
      supply.AddTo(report_);
      ReportLosses(steps, known_listings);
      ReportMeasures(work.Finish());
      if (failure) std::rethrow_exception(failure);
    } catch (const Error& error) {
      report_.failure = error;
    } catch (const Fault& fault) {
      report_.failure = fault.error;
      report_.is_fault = true;
      throw;
    }
  }

  PlanRef MakePlan() {
    CheckTimeZone(job_.time_zone);
    const Rerouting reported_by_driver(context(), job_.query);
    const auto unreachable = [](const Error& error) {
      return Fault{error.WithHint(
          Format("{}{}This happened on an executor. Each must reach the same sources as the driver.",
                 error->hint, error->hint.empty() ? "" : "\n"))};
    };
    try {
      context().host->surroundings = SurroundingsOf(job_.definition, access_.options);
      const Destination destination{.mappings = job_.mappings};
      return destination.MapColumns(AsPlan(session_->Find(job_.query)->value.Force()));
    } catch (const Error& error) {
      throw unreachable(error);
    } catch (const Fault& fault) {
      throw unreachable(fault.error);
    }
  }

  void Produce(const Steps& steps, TaskSupply& supply, Rerouting& work) {
    const Step& shuffled = steps[job_.shuffled];
    if (job_.product == Product::kFinishedKeys)
      return KeyShuffle(shuffled, job_.shuffled_columns)
          .SendBack(*received_, job_.condensed, job_.tasks, job_.partitions, *sent_);
    const PlanRef rows = work.Reroute(steps[job_.top], job_.fed ? &steps[*job_.fed] : nullptr, supply);
    if (job_.product == Product::kFiles) return WriteFiles(*rows);
    if (job_.product == Product::kRows) return SendToDriver(*rows, job_.columns, *sent_);
    const SiteScope at(shuffled.plan->site());
    if (job_.product == Product::kKeys) {
      report_.summands =
          KeyShuffle(shuffled, job_.shuffled_columns)
              .SendByKey(*rows, number_, job_.condensed, job_.exact_sums, job_.partitions, *sent_);
      return;
    }
    const RowOrder& order = *FactsOf<RowOrder>(*shuffled.plan);
    if (job_.product == Product::kRanges)
      return SendToRanges(*rows, job_.columns, order, job_.starts, number_, *sent_);
    report_.samples = SampleKeys(*rows, order);
  }

  void WriteFiles(const Plan& rows) {
    WriteRequest request{.destination = context().host->Locate(access_.destination), .query = job_.query};
    if (job_.rejects) request.write_rejects = [](const auto&... /*written by the driver*/) {};
    OutputSchema schema(job_.schema);
    WritePass pass(rows, request, schema, CommitPart{job_.commit_id, number_});
    pass.Write();
    report_.written = pass.HandOver();
    if (!schema.outdated()) report_.fields = schema.Publish().fields;
    report_.evidence = schema.state().evidence;
  }

  void ReportLosses(const Steps& steps, size_t known_listings) {
    LossReport& losses = *context().losses;
    report_.listings = losses.Files().listings;
    report_.listings.erase(report_.listings.begin(),
                           report_.listings.begin() + static_cast<ptrdiff_t>(known_listings));
    report_.garbled = losses.garbled.causes();
    report_.losses = losses.TakeExtract();
    for (size_t index = 0; index < report_.losses.cases.size(); ++index) {
      if (const void* plan = report_.losses.cases[index].occasion.plan_of_extra_column)
        report_.extra_columns[index] = steps.NumberAt(plan);
    }
    for (const auto& [path, binary] : report_.losses.files.read)
      report_.files_read[path] = binary.IsNull() ? 0 : HashOfStart(binary.AsBinary());
  }

  void ReportMeasures(Activity& activity) {
    report_.measures = std::move(activity.measures);
    report_.interpreted = activity.interpreted;
    report_.source_pieces = activity.source_pieces;
    // A report keeps only the run's first pieces.
    std::vector<Measures::Piece>& pieces = report_.measures.pieces;
    pieces.resize(std::min(pieces.size(), 1 + 4 * Measures::kMaxPieces / job_.tasks));
    const double offset = WallClockOffset();
    for (Measures::Piece& piece : pieces) {
      piece.begin += offset;
      piece.end += offset;
      piece.thread += number_ * context().settings.threads;
    }
    if (job_.product == Product::kRows) sent_->Readdress(PartitionsForDriver(sent_->sizes(), number_));
    std::vector<Blocks::Size> blocks = sent_->sizes();
    for (const Blocks::Size& block : blocks) report_.bytes_sent += block.bytes;
    if (job_.product == Product::kRows) report_.blocks = std::move(blocks);
  }

  const size_t number_;
  Job job_;
  Sites sites_{job_.definition.source};
  Access access_;
  std::unique_ptr<Session> session_;
  std::optional<Blocks> received_, sent_;
  bool sender_failed_ = false;
  size_t next_block_ = 0;
  TaskReport report_;
};

Task::Task(std::string_view job, std::string_view secrets, size_t number)
    : attempt_(std::make_unique<Attempt>(job, secrets, number)) {}

Task::~Task() = default;

void Task::Receive(size_t sender, size_t number, std::string_view bytes) {
  try {
    attempt_->Receive({sender, number}, bytes);
  } catch (const Fault& fault) {
    throw Failure(fault.error);
  }
}

std::string Task::Run() { return attempt_->Run(); }

std::optional<Task::Block> Task::NextBlock() {
  try {
    return attempt_->NextBlock();
  } catch (const Fault& fault) {
    throw Failure(fault.error);
  }
}

}  // namespace pqflow
