// dataflow/report.h: what a run did, as data, as text and as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataflow/failure.h"
#include "eval/context.h"
#include "value/activity.h"

namespace pqflow {

enum class RunStatus : uint8_t { kCompleted, kFailed, kCancelled, kSkipped, kInProgress, kKilled };
// "Completed": as Fabric's API spells them, where it has them.
std::string_view StatusName(RunStatus status);

struct CountedLoss {
  std::string rule;
  int64_t count = 0;
  std::string first;               // The report of the first case.
  std::vector<std::string> files;  // The first hundred.
};
// Call it inside RunGuarded.
CountedLoss AsCounted(const LossSummary& loss);

// For an activity whose result came in `result_pieces` pieces: those of its files, if it read several.
size_t CountPartitions(const Activity& activity, size_t result_pieces);
inline constexpr std::string_view kFastCopyLabel = "FastCopy";
inline constexpr std::string_view kWhyFastCopy = "The Parquet pages move as they are, and no row is decoded.";
std::string_view EngineLabel(const Context& context, const Activity& activity, size_t partitions);
std::string WhyThisEngine(const Context& context, const Activity& activity, size_t pieces);

struct StepTime {
  std::string query;
  std::string step;
  std::string position;  // In the M text.
  double seconds = 0;    // Summed over threads.
};

struct FileTime {
  std::string path;
  int64_t rows = 0;
  double seconds = 0;
};

struct PartitionTime {
  double start_seconds = 0;  // Since the run began.
  double duration_seconds = 0;
  size_t thread = 0;
  int64_t rows = 0;
  std::string file;
};

// One query, written to one destination.
struct QueryReport {
  std::string name;
  RunStatus status = RunStatus::kInProgress;
  double start_seconds = 0;  // Since the run began.
  double duration_seconds = 0;
  std::vector<std::string> uses;  // The outputs that it waited for.
  std::string destination;        // Empty if the query failed before that was known.
  std::string update_method = "Replace";
  std::string error;  // The cause, then the state of the destination.
  std::optional<FaultPlace> fault;

  int64_t rows_read = 0;  // From files.
  int64_t bytes_read = 0;
  std::vector<StepTime> slowest_steps;
  std::vector<FileTime> slowest_files;
  std::vector<PartitionTime> timeline;

  // If completed.
  std::string engine;
  std::string why;
  size_t partitions = 0;
  std::vector<std::string> partition_key;
  int64_t rows_written = 0;
  int64_t files_written = 0;
  int64_t bytes_written = 0;
  std::optional<int64_t> version;                        // Of a Delta table.
  std::optional<size_t> new_files, files_loaded_before;  // With --new-files-only.
  std::vector<CountedLoss> accepted_losses;
  std::vector<CountedLoss> notes;  // What never stops a run.
};

// Fills in what was read, and where the time went. `run_start` is as SteadySeconds gives it.
void AddMeasures(QueryReport& query, const Measures& measures, double run_start);

struct RunReport {
  std::string id;
  std::string dataflow;
  std::string definition_hash;  // Of the M text.
  RunStatus status = RunStatus::kInProgress;
  std::string started_at, ended_at;  // ISO 8601, in UTC.
  double duration_seconds = 0;
  size_t threads = 0;
  bool partitioned = true, modern = true, fast_copy = true;
  std::string error;  // What stopped the run before any query.
  std::string warning;
  std::vector<QueryReport> queries;

  // At the rate of Fabric's Python notebook, with a vCore per thread.
  double EstimatedCuSeconds() const { return 0.5 * static_cast<double>(threads) * duration_seconds; }
};

inline const char* OnOrOff(bool on) { return on ? "on" : "off"; }

// Leaves out the errors, which belong on another stream.
std::string ReportAsText(const RunReport& report);
// With the errors, and the slowest steps and files.
std::string ReportInDetail(const RunReport& report);

// Also the form in which runs are stored.
std::string ReportAsJson(const RunReport& report);
// Call it inside RunGuarded. Throws an Error for a damaged record, or one from a later release.
RunReport ReportFromJson(std::string_view json);

}  // namespace pqflow
