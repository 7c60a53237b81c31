#include "dataflow/spread/task_findings.h"

#include <algorithm>

#include "library/files/folder_table.h"

namespace pqflow {
namespace {

// Either no other task has read the file, or each that has has read all of it, as for a look-up.
bool ReadsWhole(const TaskReport& report, const std::string& file) {
  return report.files_read.contains(file) && !report.shared_files.contains(file);
}

void AbsorbLosses(TaskReport& report, const Steps& steps, const std::map<std::string, Value>& files,
                  uint64_t scan) {
  static constexpr char kOtherPlan = 0;
  LossReport& losses = *steps.root().plan->context().losses;
  for (const auto& [index, step] : report.extra_columns) {
    report.losses.cases[index].occasion.plan_of_extra_column =
        step ? static_cast<const void*>(steps[*step].plan.get()) : &kOtherPlan;
  }
  for (const auto& [path, hash] : report.files_read) {
    const auto known = files.find(path);
    const Value& binary = report.losses.files.read[path] = known == files.end() ? Value() : known->second;
    if (!binary.IsNull() && hash != 0) NoteHashOfStart(binary.AsBinary(), hash);
  }
  for (std::vector<ListedFile>& listing : report.listings) losses.NoteListing(std::move(listing));
  losses.Absorb(report.losses, scan, [&](const std::string& file) { return ReadsWhole(report, file); });
}

void AbsorbMeasures(std::vector<TaskReport>& reports) {
  Activity& activity = *CurrentActivity();
  Measures& all = ActivityScope::Current()->measures();
  const double offset = WallClockOffset();
  std::unordered_map<std::string, int64_t> rows_of_files;
  size_t source_pieces = 0;
  for (TaskReport& report : reports) {
    source_pieces += report.source_pieces;
    if (report.interpreted) activity.interpreted = true;
    all.bytes_read += report.measures.bytes_read;
    for (const auto& [step, seconds] : report.measures.step_seconds) all.step_seconds[step] += seconds;
    for (const auto& [path, file] : report.measures.files) {
      int64_t& rows = rows_of_files[path];
      rows = ReadsWhole(report, path) ? std::max(rows, file.rows) : rows + file.rows;
      all.files[path].seconds += file.seconds;
    }
    for (Measures::Piece& piece : report.measures.pieces) {
      piece.begin -= offset;
      piece.end -= offset;
      all.pieces.push_back(std::move(piece));
    }
  }
  for (const auto& [path, rows] : rows_of_files) all.files[path].rows += rows;
  activity.source_pieces = std::max(activity.source_pieces.load(), source_pieces);
}

}  // namespace

void AbsorbFindings(std::vector<TaskReport>& reports, const Steps& steps,
                    const std::map<std::string, Value>& files) {
  const uint64_t scan = LossOccasion::NewScan();
  for (TaskReport& report : reports) AbsorbLosses(report, steps, files, scan);
  AbsorbMeasures(reports);
}

}  // namespace pqflow
