#include "dataflow/spread/stages.h"

#include <algorithm>
#include <numeric>

#include "dataflow/display.h"
#include "dataflow/spread/fetched_rows.h"
#include "dataflow/spread/key_shuffle.h"
#include "dataflow/spread/partial_groups.h"
#include "dataflow/spread/refusal.h"
#include "dataflow/spread/task_findings.h"
#include "dataflow/spread/wire.h"
#include "table/join.h"
#include "table/stages.h"

namespace pqflow {
namespace {

constexpr int64_t kLeastTaskBytes = 64'000'000, kMostTaskBytes = 8'000'000'000;
// Every task makes the plan again, so there are few; but enough that a slow or lost one costs little.
constexpr size_t kTasksPerSlot = 4;
constexpr size_t kMostTasks = 99'999;  // Files' names must sort.
constexpr int64_t kMostBroadcastBytes = 256'000'000;

// In the order of Product.
constexpr std::array<std::string_view, 6> kTitles{
    "write", "rows for the driver", "sample", "shuffle", "shuffle", "combine"};

}  // namespace

Stages::Stages(StageScope& scope)
    : scope_(scope),
      steps_(scope.steps),
      context_(scope.run.context()),
      weighing_(context_, scope.blank.query) {}

size_t Stages::TasksFor(int64_t bytes) const {
  const ClusterSettings& settings = scope_.run.cluster().settings;
  const auto needed = [&](int64_t each) {
    return std::min<size_t>(1 + std::max<int64_t>(bytes - 1, 0) / each, kMostTasks);
  };
  if (settings.task_bytes) return needed(*settings.task_bytes);
  const size_t tasks =
      std::min(needed(kLeastTaskBytes), std::max(kTasksPerSlot * settings.slots, needed(kMostTaskBytes)));
  return tasks >= 2 * settings.slots ? tasks - tasks % settings.slots : tasks;
}

Stages::Feed Stages::ShareSources(const Step& top, const ColumnMask& columns) {
  std::vector<WeighedSource> sources;
  for (const StepSurvey::Source& source : StepSurvey(scope_.blank.query, top, columns, nullptr).sources)
    sources.push_back(weighing_.Weigh(source));
  std::vector<Share> shares = ShareOut(sources, TasksFor(TotalBytes(sources)));
  if (shares.size() < 2) throw CannotSpread(kTooLittleData);
  return {.tasks = shares.size(), .shares = std::move(shares)};
}

Stages::Feed Stages::FeedOf(const Step& top, const ColumnMask& columns) {
  CheckStack();
  const Step* step = top.Shuffle();
  if (step == nullptr) return ShareSources(top, columns);
  const ColumnMask wanted = StepSurvey(scope_.blank.query, top, columns, step).fed_columns;
  const bool sorts = step->kind == Step::Kind::kSort;
  const ColumnMask reads =
      sorts ? WithColumns(wanted, FactsOf<RowOrder>(*step->plan)->reads) : KeyShuffle(*step, wanted).reads();
  Feed feed = FeedOf(*step->inputs[0], reads);
  if (feed.tasks == 1) return feed;  // It has all the rows.
  Job job = JobFor(*step->inputs[0], reads, feed);
  job.shuffled = steps_.NumberOf(*step);
  job.shuffled_columns = wanted;
  return sorts ? ShuffleRanges(*step, wanted, std::move(job), feed)
               : ShuffleKeys(*step, wanted, std::move(job), feed);
}

Stages::Feed Stages::ShuffleRanges(const Step& sort, const ColumnMask& columns, Job job, const Feed& feed) {
  job.product = Product::kSamples;
  Finished sampled = Launch(job, feed.input);
  std::vector<KeySamples> samples;
  for (TaskReport& report : sampled.reports) {
    if (report.failure) Accept(sampled);
    samples.push_back(std::move(report.samples));
  }
  std::optional<RangeStarts> starts = ChooseRanges(samples, feed.tasks);
  if (!starts) throw CannotSpread("its keys hold errors, or values with no one order", steps_.NumberOf(sort));
  job.product = Product::kRanges;
  job.starts = std::move(*starts);
  job.partitions = job.starts.tasks.size() + 1;
  Finished sent = Launch(job, feed.input);
  Accept(sent);
  return {.tasks = job.partitions, .fed = &sort, .fed_columns = columns, .input = sent.id};
}

Stages::Feed Stages::ShuffleKeys(const Step& step, const ColumnMask& columns, Job job, const Feed& feed) {
  for (job.condensed = KeyShuffle(step, columns).may_condense();; job.condensed = false) {
    try {
      job.product = Product::kKeys;
      job.partitions = feed.tasks;
      Finished sent = Launch(job, feed.input);
      double summands = 0;
      size_t bytes = 0;
      for (const TaskReport& report : sent.reports) {
        // A distinct gives the rows before an error, and later steps may fail in those or need no more.
        if (report.failure && !report.is_fault && step.kind == Step::Kind::kDistinct)
          throw CannotSpread("its rows end in an error", steps_.NumberOf(step));
        if (report.failure) Accept(sent);
        summands += report.summands;
        bytes += report.bytes_sent;
      }
      if (summands >= kLeastInexactSum) throw NeedsRows();
      job.product = Product::kFinishedKeys;
      job.partitions = std::min(TasksFor(static_cast<int64_t>(bytes)), feed.tasks);
      Finished combined = Launch(job, sent.id);
      Accept(sent);
      Accept(combined);
      return {.tasks = job.partitions, .fed = &step, .fed_columns = columns, .input = combined.id};
    } catch (const Fault& fault) {
      if (!job.condensed || !HasReason(fault.error, kNeedsRows)) throw;
    }
  }
}

Job Stages::JobFor(const Step& top, const ColumnMask& columns, const Feed& feed) {
  Job job = scope_.blank;
  job.top = steps_.NumberOf(top);
  job.columns = columns;
  job.tasks = feed.tasks;
  job.shares = feed.shares;
  if (feed.fed != nullptr) job.fed = steps_.NumberOf(*feed.fed);
  job.fed_columns = feed.fed_columns;
  for (const auto& [right, use] : StepSurvey(job.query, top, columns, feed.fed).right_tables)
    job.right_tables[steps_.NumberOf(*right)] = ReadRightTable(*use.join, use.columns);
  return job;
}

std::vector<std::string> Stages::ReadRightTable(const Step& join, const ColumnMask& columns) {
  std::vector<std::string> packed;
  size_t rows = 0;
  int64_t bytes = 0;
  const size_t number = steps_.NumberOf(join);
  try {
    ForEachChunk(*join.plan->inputs()[1], columns, [&](const Batch& chunk) {
      rows += chunk.rows;
      bytes += std::ssize(packed.emplace_back(Pack(scope_.run.sites(), Packer::Purpose::kRows, chunk)));
      if (bytes > kMostBroadcastBytes)
        throw CannotSpread(Format("its right table has more than {}", ByteSize(kMostBroadcastBytes)));
    });
  } catch (const Error&) {
    throw CannotSpread("its right table fails", number);
  } catch (const Fault& fault) {
    if (!HasReason(fault.error, kCannotSpread)) throw;
    throw CannotSpread(fault.error->message.AsText(), number);
  }
  right_rows_[join.inputs[1]] = rows;
  return packed;
}

Stages::Finished Stages::Launch(Job& job, std::optional<size_t> input, std::vector<size_t> chosen,
                                const Location* destination) {
  SpreadRun& run = scope_.run;
  const bool runs_all = chosen.empty();
  if (runs_all) std::ranges::iota(chosen = std::vector<size_t>(job.tasks), 0);
  run.AddFacts(job);
  const std::string title = Format("{}: {}", job.query, kTitles[static_cast<size_t>(job.product)]);
  const Stage stage{title,         PackJob(run.sites(), job), run.Secrets(destination),
                    job.tasks,     std::move(chosen),         input,
                    job.partitions};
  const StageResult result = run.cluster().Run(stage, *context_.cancelled);
  context_.CheckCancelled();
  ActivityScope::Current()->SkipTime();  // The tasks report their own.
  ++scope_.stages;
  scope_.tasks += std::ssize(stage.chosen);

  Finished finished{result.id};
  for (const std::string& packed : result.reports) {
    const TaskReport& report = finished.reports.emplace_back(UnpackReport(run.sites(), packed));
    if (report.is_fault &&
        (HasReason(report.failure, kCannotSpread) || HasReason(report.failure, kNeedsRows)))
      throw Fault{report.failure};
    context_.losses->garbled.Merge(report.garbled);
  }
  if (runs_all) CheckCounts(finished.reports);
  return finished;
}

void Stages::CheckCounts(const std::vector<TaskReport>& reports) const {
  std::map<std::pair<size_t, size_t>, size_t> counts;
  for (const TaskReport& report : reports) {
    for (const auto& [place, rows] : report.counted_rows) counts[place] += rows;
  }
  for (const auto& [place, rows] : counts) {
    const Step& step = steps_[place.first];
    if (step.kind == Step::Kind::kSkip) {
      if (rows == 0) throw CannotSpread("it skips all the rows of the first task", place.first);
      continue;
    }
    const std::optional<Batch>& buffered = step.inputs[1]->plan->buffered;
    const size_t right_rows = buffered ? buffered->rows : right_rows_.at(step.inputs[1]);
    if (rows <= right_rows && right_rows <= kMostRowsReadInTurn)
      throw CannotSpread("its left table is the shorter, which changes the order of its rows", place.first);
  }
}

std::vector<TaskReport>& Stages::Accept(Finished& finished) {
  std::vector<TaskReport>& reports = accepted_.emplace_back(std::move(finished.reports));
  const auto failed = std::ranges::find_if(
      reports, [](const TaskReport& report) { return static_cast<bool>(report.failure); });
  if (failed == reports.end()) return reports;
  Conclude();
  ThrowFailure(failed->failure, failed->is_fault);
}

void Stages::Conclude() {
  for (const Weighing::Losses& losses : weighing_.losses)
    context_.losses->Absorb(losses.extract, LossOccasion::NewScan(),
                            [&](const std::string& /*file*/) { return losses.met_again; });
  for (std::vector<TaskReport>& reports : accepted_) AbsorbFindings(reports, steps_, weighing_.files);
}

Pieces Stages::Collect(const Step& top, const ColumnMask& columns) {
  const Feed feed = FeedOf(top, columns);
  Job job = JobFor(top, columns, feed);
  job.product = Product::kRows;
  job.partitions = feed.tasks * kPartitionsPerTask;
  Finished finished = Launch(job, feed.input);
  Pieces rows = FetchRows(scope_.run, finished.id, finished.reports);
  accepted_.push_back(std::move(finished.reports));
  Conclude();
  return rows;
}

std::vector<WrittenPart> Stages::Write(const Step& top, const WriteRequest& request, OutputSchema& schema,
                                       const std::string& commit_id) {
  const ColumnMask columns = top.plan->AllColumns();
  const Feed feed = FeedOf(top, columns);
  Job job = JobFor(top, columns, feed);
  job.product = Product::kFiles;
  job.commit_id = commit_id;
  job.rejects = request.write_rejects != nullptr;
  job.schema = schema.state();
  Finished first = Launch(job, feed.input, {}, &request.destination);
  // A task whose files have other types than the table's, now that all have been seen, writes them again.
  while (std::ranges::none_of(first.reports,
                              [](const TaskReport& report) { return static_cast<bool>(report.failure); })) {
    for (const TaskReport& report : first.reports) schema.Widen(report.evidence);
    const std::vector<delta::Field> fields = schema.Publish().fields;
    std::vector<size_t> outdated;
    for (size_t task = 0; task < first.reports.size(); ++task) {
      const TaskReport& report = first.reports[task];
      if (!report.fields || (!report.written.files.empty() && *report.fields != fields))
        outdated.push_back(task);
    }
    if (outdated.empty()) break;
    job.schema = schema.state();
    Finished again = Launch(job, feed.input, outdated, &request.destination);
    for (size_t at = 0; at < outdated.size(); ++at)
      first.reports[outdated[at]] = std::move(again.reports[at]);
  }
  std::vector<WrittenPart> parts;
  for (TaskReport& report : Accept(first)) parts.push_back(std::move(report.written));
  Conclude();
  return parts;
}

}  // namespace pqflow
