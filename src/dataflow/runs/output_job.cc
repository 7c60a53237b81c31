#include "dataflow/runs/output_job.h"

#include <absl/cleanup/cleanup.h>

#include "dataflow/database_output.h"
#include "dataflow/runs/new_files.h"
#include "dataflow/runs/staging.h"
#include "dataflow/spread/spread_output.h"
#include "delta/commit.h"
#include "delta/log_files.h"
#include "eval/loss_report.h"
#include "value/literal.h"

namespace pqflow {
namespace {

PlanRef TableOf(const Query& query) {
  const Value& value = query.value.Force();
  if (value.Is(Kind::kTable)) return AsPlan(value);
  throw DefinitionFault(
      Format("The query '{}' is {}, and only a table can be written.", query.name, Brief(value)),
      "To see its value, use `pqflow eval`.");
}

WriteResult WriteNewFiles(const PlanRef& table, WriteRequest write, QueryReport& entry) {
  if (write.method != UpdateMethod::kAppend) {
    throw DefinitionFault(
        Format("--new-files-only needs a destination that appends, and '{}' replaces its rows.", write.query),
        "Pass --append as well, or choose a query that appends with --query.");
  }
  NewFiles files;
  const PlanRef rows = files.Choose(table, write);
  entry.new_files = write.loaded_files.size();
  entry.files_loaded_before = files.loaded_before();
  const int64_t version = delta::ListLog(write.destination).version;
  if (write.loaded_files.empty() && version >= 0) return {.version = version};
  return WriteTable(rows, write);
}

}  // namespace

bool TryFor(QueryReport& entry, const Session& session, const std::function<void()>& work) {
  try {
    session.Guard(work);
    return true;
  } catch (const Failure& failure) {
    entry.status = session.cancelled() ? RunStatus::kCancelled : RunStatus::kFailed;
    entry.error = failure.what();
    entry.fault = failure.place;
    return false;
  }
}

bool WriteOutput(const RunScope& run, const OrderedOutput& output, const Destination& destination,
                 QueryReport& entry) {
  const Query& query = *output.query;
  Context& context = run.session.context();
  Activity activity;
  activity.threads = &run.threads;
  if (run.request.on_query) run.request.on_query(query.name, &activity.progress);
  const absl::Cleanup stop_following = [&] {
    if (run.request.on_query) run.request.on_query(query.name, nullptr);
  };
  std::string aftermath;  // Where the destination may have changed.
  bool is_output = true;
  const bool completed = TryFor(entry, run.session, [&] {
    const ActivityScope working(&activity);
    context.CheckCancelled();
    context.losses->Begin(query.name, output.queries_used);
    is_output = !HasNothingToWrite(run.session, query);
    if (!is_output) return;
    const PlanRef table = TableOf(query);
    const PlanRef mapped = destination.MapColumns(table);
    const bool new_only = run.request.new_files_only &&
                          (!destination.is_implicit || destination.write.method == UpdateMethod::kAppend);
    std::optional<SpreadOutput> spread;
    if (run.spread != nullptr) spread.emplace(*run.spread, output, destination, mapped, new_only);
    WriteResult result;
    try {
      if (destination.database) {
        aftermath = Format("Nothing was committed to {}.", entry.destination);
        if (new_only) throw NotImplemented("--new-files-only with a database table");
        result = WriteDatabaseTable(mapped, destination.write, *destination.database, aftermath);
      } else if (new_only && (!destination.file || destination.write.method != UpdateMethod::kAppend)) {
        result = WriteNewFiles(mapped, destination.write, entry);
      } else if (destination.file) {
        result = WriteFile(mapped, destination.write, *destination.file);
      } else {
        result = spread ? spread->WriteTable() : WriteTable(mapped, destination.write);
      }
    } catch (const delta::CommitInDoubt&) {
      aftermath = Format("{} may have a new version.", entry.destination);
      throw;
    }
    const size_t pieces = result.fast_copied ? result.pieces : CountPartitions(activity, result.pieces);
    entry.partitions = context.settings.partitioned ? pieces : 1;
    entry.engine = result.fast_copied ? kFastCopyLabel : EngineLabel(context, activity, pieces);
    entry.why = result.fast_copied ? std::string(kWhyFastCopy) : WhyThisEngine(context, activity, pieces);
    if (spread) entry.why = spread->Why(entry.why);
    entry.partition_key = table->schema().partition_key.value_or(std::vector<std::string>());
    if (result.fast_copied) entry.rows_read = result.rows;
    entry.rows_written = result.rows;
    entry.files_written = result.files;
    entry.bytes_written = result.bytes;
    for (const LossSummary& loss : result.losses)
      (CanStop(loss.rule) ? entry.accepted_losses : entry.notes).push_back(AsCounted(loss));
    if (destination.file || destination.database) return;
    entry.version = result.version;
    aftermath = Format("The rows were committed: {} is at version {}.", entry.destination, result.version);
    if (!run.request.to && !new_only && IsStaged(run.session, query)) {
      RecordStaging(run.session, *table, destination, result.version);
    }
  });
  AddMeasures(entry, activity.measures, run.start);
  if (completed) {
    entry.status = RunStatus::kCompleted;
    return is_output;
  }
  if (aftermath.empty()) {
    const Location& place = destination.write.destination;
    QueryReport unheard;  // The first failure is the one to report.
    TryFor(unheard, run.session,
           [&] { aftermath = destination.file ? DescribeUntouchedFile(place) : DescribeUntouched(place); });
  }
  entry.error += '\n' + aftermath;
  return true;
}

}  // namespace pqflow
