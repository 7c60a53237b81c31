// dataflow/spread/job.h: what the driver tells a stage's tasks, and what each reports.
//
// No code travels. A task opens the definition, makes the same plan, and is told which steps and parts are
// its own.
#pragma once

#include "dataflow/definition.h"
#include "dataflow/options.h"
#include "dataflow/spread/sort_shuffle.h"
#include "dataflow/spread/sources.h"
#include "dataflow/write_pass.h"
#include "eval/loss_report.h"
#include "library/files/pins.h"
#include "value/activity.h"

namespace pqflow {

// What a task makes of its rows.
enum class Product : uint8_t {
  kFiles,
  kRows,  // For the driver.
  // For a sort.
  kSamples,
  kRanges,
  // For a group or a distinct. The second reads no rows but those that it receives.
  kKeys,
  kFinishedKeys,
};

// Steps go by their numbers in Steps.
struct Job {
  Definition definition;
  int64_t now_utc_ticks = 0;
  std::string time_zone;
  Pins::Facts pins;
  GarbledText::Causes garbled;

  std::string query;
  std::optional<std::vector<std::pair<std::string, std::string>>> mappings;  // As in Destination.
  uint64_t fingerprint = 0;

  // A task's rows are those of the step `top`. They start at its share, or else at the step `fed`, whose
  // input it receives.
  size_t top = 0;
  ColumnMask columns;
  size_t tasks = 0;
  std::vector<Share> shares;
  std::optional<size_t> fed;
  ColumnMask fed_columns;
  std::map<size_t, std::vector<std::string>> right_tables;  // As packed batches.

  Product product = Product::kRows;
  size_t partitions = 0;
  size_t shuffled = 0;  // The step that the product is for.
  ColumnMask shuffled_columns;
  bool condensed = false;
  bool exact_sums = true;
  RangeStarts starts;
  OutputSchema::State schema;
  std::string commit_id;
  bool rejects = false;
};

// The part of a job that may hold secrets, such as a signed address.
struct Access {
  Options options;
  std::map<size_t, std::string> tokens;  // By connection, for those whose secret only the driver can get.
  std::string destination;
};

struct TaskReport {
  Error failure;
  bool is_fault = false;

  // Of the cases of extra columns, `losses` has no plan. This has its step, if it is one.
  LossReport::Extract losses;
  std::map<size_t, std::optional<size_t>> extra_columns;
  std::map<std::string, uint64_t> files_read;  // With HashOfStart.
  std::set<std::string> shared_files;          // Other tasks read other parts of these.
  std::vector<std::vector<ListedFile>> listings;
  GarbledText::Causes garbled;

  Measures measures;  // Its times are by the wall clock.
  bool interpreted = false;
  size_t source_pieces = 0;

  // By step and first source: the rows that a skip gave, or that a join took from its left table.
  std::map<std::pair<size_t, size_t>, int64_t> counted_rows;
  size_t bytes_sent = 0;
  std::vector<Blocks::Size> blocks;  // For kRows.
  double summands = 0;
  KeySamples samples;
  WrittenPart written;
  std::vector<TypeEvidence> evidence;
  std::optional<std::vector<delta::Field>> fields;  // Of its files. Nothing if it must write them again.
};

// What to add to SteadySeconds to get a time that other machines can place.
double WallClockOffset();

// Call these inside RunGuarded.
std::string PackJob(Sites& sites, const Job& job);
std::string PackAccess(Sites& sites, const Access& access);
std::string PackReport(Sites& sites, const TaskReport& report);
// `sites` may refer to the job's own definition.
void UnpackJob(Sites& sites, std::string_view bytes, Job& job);
Access UnpackAccess(Sites& sites, std::string_view bytes);
TaskReport UnpackReport(Sites& sites, std::string_view bytes);

}  // namespace pqflow
