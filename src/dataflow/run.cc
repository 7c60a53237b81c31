#include "dataflow/run.h"

#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "dataflow/losses/rejects.h"
#include "dataflow/runs/history.h"
#include "dataflow/runs/output_graph.h"
#include "dataflow/runs/output_job.h"
#include "dataflow/runs/staging.h"
#include "dataflow/settings_file.h"
#include "dataflow/spread/spread_run.h"
#include "eval/loss_report.h"

namespace pqflow {
namespace {

struct Output : OrderedOutput {
  std::vector<Destination> destinations;
  // One per destination; one if those could not be found; none once it proves not to be a table.
  std::vector<QueryReport> entries;

  bool Succeeded() const {
    return std::all_of(entries.begin(), entries.end(),
                       [](const QueryReport& entry) { return entry.status == RunStatus::kCompleted; });
  }
  bool WritesTo(const std::string& path) const {
    return std::any_of(entries.begin(), entries.end(),
                       [&](const QueryReport& entry) { return !path.empty() && entry.destination == path; });
  }
};

// The one that pqflow.toml chooses, unless that file or the definition is what cannot be read.
std::string WorkspaceFor(const std::string& path, const Options& options) {
  if (path.empty() || path == "-") return options.workspace;
  try {
    return WithSettingsFile(LoadDefinition(path).folders, options).workspace;
  } catch (const Failure&) {
    return options.workspace;
  }
}

class Runner {
 public:
  Runner(Session& session, const RunRequest& request)
      : session_(session), request_(request), threads_(session.context().settings.threads) {}

  RunReport Run() {
    const EngineSettings& settings = session_.context().settings;
    const std::string& text = session_.definition().source.text;
    report_ = {.dataflow = session_.definition().name,
               .definition_hash = Format("{:016x}", XXH3_64bits(text.data(), text.size())),
               .threads = settings.threads,
               .partitioned = settings.partitioned,
               .modern = settings.modern,
               .fast_copy = session_.fast_copy()};
    if (request_.cluster != nullptr) {
      spread_.emplace(session_, request_);
      report_.threads = request_.cluster->settings.slots * request_.cluster->settings.task_threads;
    }
    // Wrong usage is no run, so a record is first saved once the outputs are chosen.
    recorder_.emplace(session_.options().workspace, report_);
    session_.context().losses->guards_numbers = true;
    QueryReport whole;
    TryFor(whole, session_, [&] {
      ChooseOutputs();
      Save();
      const StagingClaim staging(session_);
      RunInOrder(Waits(), settings.threads, threads_, [this](size_t index) { Refresh(outputs_[index]); });
      if (staging.IsAlone()) DropEarlierStaging();
      if (std::any_of(outputs_.begin(), outputs_.end(),
                      [](const Output& each) { return !each.entries.empty(); }))
        return;
      throw DefinitionFault("Nothing was written: no query has a destination or is a staged table.",
                            "Name a table with --query, or print a value with `pqflow eval`.");
    });
    report_.error = whole.error;
    const bool completed =
        whole.error.empty() && std::all_of(outputs_.begin(), outputs_.end(), std::mem_fn(&Output::Succeeded));
    report_.status = session_.cancelled() ? RunStatus::kCancelled : RunStatus::kFailed;
    if (completed) report_.status = RunStatus::kCompleted;
    Save();
    return report_;
  }

 private:
  void ChooseOutputs() {
    const std::vector<const Query*> queries =
        request_.to ? std::vector{&OnlyOutput(session_)} : CandidateOutputs(session_);
    for (OrderedOutput& ordered : OrderOutputs(session_, queries)) {
      outputs_.push_back({std::move(ordered)});
      FindDestinations(outputs_.back());
    }
    if (request_.rejects) AddRejects(*request_.rejects);
    if (request_.new_files_only) {
      CheckSomeOutputAppends();
    } else {
      ShareStagedRows();
    }
  }

  void FindDestinations(Output& output) {
    QueryReport entry{.name = output.query->name};
    if (!TryFor(entry, session_,
                [&] { output.destinations = DestinationsOf(session_, *output.query, request_.to); })) {
      output.entries.push_back(entry);
    }
    for (Destination& destination : output.destinations) {
      if (request_.append) destination.write.method = UpdateMethod::kAppend;
      entry.destination = destination.write.destination.path;
      entry.update_method = destination.write.method == UpdateMethod::kAppend ? "Append" : "Replace";
      output.entries.push_back(entry);
    }
  }

  void AddRejects(const std::string& path) {
    size_t count = 0;
    for (const Output& output : outputs_) count += output.destinations.size();
    for (Output& output : outputs_) {
      size_t number = 0;
      for (Destination& destination : output.destinations) {
        std::string table = count > 1 ? output.query->name : "";
        if (++number > 1) table += Format(".{}", number);
        const Destination rejects = RejectsOf(session_, destination, path, table);
        const std::string& place = rejects.write.destination.path;
        if (std::ranges::any_of(outputs_, [&](const Output& each) {
              return std::ranges::any_of(each.destinations, [&](const Destination& other) {
                return Overlap(other.write.destination, rejects.write.destination);
              });
            }))
          throw UsageError(
              Format("--rejects names {}, where the run writes an output. Choose another place.", place));
        destination.write.write_rejects = [rejects](const Plan& table,
                                                    const std::vector<RejectedRows>& rows) {
          WriteRejects(table, rows, rejects);
        };
      }
    }
  }

  void CheckSomeOutputAppends() {
    for (const Output& output : outputs_) {
      for (const QueryReport& entry : output.entries) {
        if (entry.update_method == "Append" || !entry.error.empty()) return;
      }
    }
    outputs_.clear();
    throw DefinitionFault("--new-files-only needs a destination that appends, and no output has one.",
                          "Pass --append as well, or set the destination's UpdateMethod to Append.");
  }

  void ShareStagedRows() {
    std::set<std::string> shared;
    const auto share = [&](const Output& output) {
      if (IsStaged(session_, *output.query)) shared.insert(output.query->name);
    };
    for (const Output& output : outputs_) {
      if (output.destinations.size() > 1) share(output);
      for (const size_t used : output.uses) share(outputs_[used]);
    }
    session_.substitute = [shared](const std::string& query, const Value& value) {
      return shared.contains(query) ? ComputedOnce(query, value) : value;
    };
  }

  // Only now, since any output may have been reading the run before.
  void DropEarlierStaging() {
    for (const Output& output : outputs_) {
      if (output.entries.empty() || !output.Succeeded()) continue;
      QueryReport outcome;
      if (!TryFor(outcome, session_,
                  [&] { DropEarlierRuns(session_, *output.query, output.destinations[0]); }))
        report_.warning =
            Format("An earlier run of '{}' was not deleted. {}", output.query->name, outcome.error);
    }
  }

  // Outputs with the same destination take turns.
  std::vector<std::vector<size_t>> Waits() const {
    std::vector<std::vector<size_t>> waits;
    std::map<std::string, size_t> last_writer;
    for (size_t index = 0; index < outputs_.size(); ++index) {
      waits.push_back(outputs_[index].uses);
      for (const Destination& destination : outputs_[index].destinations) {
        size_t& writer = last_writer.try_emplace(destination.write.destination.path, index).first->second;
        if (writer != index) waits.back().push_back(std::exchange(writer, index));
      }
    }
    return waits;
  }

  void Refresh(Output& output) {
    for (size_t index = 0; index < output.destinations.size(); ++index) {
      QueryReport entry = output.entries[index];
      entry.start_seconds = recorder_->Seconds();
      const bool reported = !MayStart(output, entry) ||
                            WriteOutput({session_, request_, threads_, start_, spread_ ? &*spread_ : nullptr},
                                        output, output.destinations[index], entry);
      entry.duration_seconds = recorder_->Seconds() - entry.start_seconds;
      const std::lock_guard lock(mutex_);
      if (!reported) return output.entries.clear();
      output.entries[index] = std::move(entry);
      if (outputs_.size() > 1 || index + 1 < output.destinations.size()) Save();
    }
  }

  const Output* FailedInput(const Output& output) const {
    for (const size_t used : output.uses) {
      if (!outputs_[used].Succeeded()) return &outputs_[used];
    }
    return nullptr;
  }

  bool MayStart(const Output& output, QueryReport& entry) {
    const std::lock_guard lock(mutex_);
    for (const size_t used : output.uses) {
      if (!outputs_[used].entries.empty()) entry.uses.push_back(outputs_[used].query->name);
    }
    if (session_.cancelled()) {
      entry.status = RunStatus::kCancelled;
      entry.error = Format("The run was cancelled before '{}' started.", entry.name);
      return false;
    }
    if (const Output* failed = FailedInput(output)) {
      entry.status = RunStatus::kSkipped;
      entry.error = Format("'{}' was skipped, because it uses '{}', which did not complete. {} is unchanged.",
                           entry.name, failed->query->name, entry.destination);
      return false;
    }
    const auto earlier = std::find_if(outputs_.begin(), outputs_.end(),
                                      [&](const Output& each) { return each.WritesTo(entry.destination); });
    if (entry.update_method == "Append" || &*earlier == &output) return true;
    return TryFor(entry, session_, [&] {
      throw DefinitionFault(Format("The query '{}' would replace the table that '{}' writes in the same run.",
                                   entry.name, earlier->query->name),
                            "Give them different destinations or names, or make the later one append.");
    });
  }

  // While outputs are running, under mutex_.
  void Save() {
    report_.queries.clear();
    for (const Output& output : outputs_) {
      for (QueryReport entry : output.entries) {
        if (report_.status == RunStatus::kInProgress) entry.timeline.clear();  // It is saved again and again.
        report_.queries.push_back(std::move(entry));
      }
    }
    recorder_->Save();
  }

  Session& session_;
  const RunRequest& request_;
  ThreadBudget threads_;
  const double start_ = SteadySeconds();
  std::optional<SpreadRun> spread_;
  std::vector<Output> outputs_;
  std::mutex mutex_;
  RunReport report_;
  std::optional<RunRecorder> recorder_;
};

}  // namespace

RunReport RunDataflow(Session& session, const RunRequest& request) { return Runner(session, request).Run(); }

RunReport RunPath(const std::string& path, const Options& options, const RunRequest& request,
                  std::vector<std::string>& warnings) {
  try {
    Session session(LoadDefinition(path), options);
    warnings = session.definition().left_out;
    RunReport report = RunDataflow(session, request);
    if (!report.warning.empty()) warnings.push_back(report.warning);
    return report;
  } catch (const Failure& failure) {
    RecordFailedStart(path, options, failure);
    throw;
  }
}

RunReport RecordFailedStart(const std::string& path, const Options& options, const Failure& failure) {
  const std::filesystem::path whole(path);
  const std::string name = (whole.has_filename() ? whole : whole.parent_path()).stem();
  RunReport report{
      .dataflow = name.empty() ? "Query" : name, .status = RunStatus::kFailed, .error = failure.what()};
  RunRecorder(WorkspaceFor(path, options), report).Save();
  return report;
}

}  // namespace pqflow
