// dataflow/spread/stages.h: the driver's side of one attempt to have executors give a step's rows.
#pragma once

#include "dataflow/spread/job.h"
#include "dataflow/spread/spread_run.h"
#include "dataflow/spread/survey.h"

namespace pqflow {

inline constexpr std::string_view kTooLittleData = "there is too little data for two tasks";

// What all the attempts for an output share.
struct StageScope {
  SpreadRun& run;
  const Steps& steps;
  Job blank;                                   // It names the output.
  std::atomic<int64_t> stages = 0, tasks = 0;  // That have run.
};

// Use it once, in the output's activity. Its calls throw the first failure in the order of the rows, or else
// a CannotSpread, after which nothing that the tasks met is counted.
class Stages {
 public:
  explicit Stages(StageScope& scope);

  // The rows, with their losses still on them.
  Pieces Collect(const Step& top, const ColumnMask& columns);
  // Widens `schema` until it suits all the files. Whatever the outcome, other files with `commit_id` may be
  // left.
  std::vector<WrittenPart> Write(const Step& top, const WriteRequest& request, OutputSchema& schema,
                                 const std::string& commit_id);

 private:
  // Where a stage's rows start.
  struct Feed {
    size_t tasks = 0;
    std::vector<Share> shares;
    const Step* fed = nullptr;
    ColumnMask fed_columns;
    std::optional<size_t> input;
  };
  struct Finished {
    size_t id = 0;
    std::vector<TaskReport> reports;
  };

  Feed FeedOf(const Step& top, const ColumnMask& columns);
  Feed ShareSources(const Step& top, const ColumnMask& columns);
  Feed ShuffleRanges(const Step& sort, const ColumnMask& columns, Job job, const Feed& feed);
  Feed ShuffleKeys(const Step& step, const ColumnMask& columns, Job job, const Feed& feed);
  Job JobFor(const Step& top, const ColumnMask& columns, const Feed& feed);
  std::vector<std::string> ReadRightTable(const Step& join, const ColumnMask& columns);
  size_t TasksFor(int64_t bytes) const;

  Finished Launch(Job& job, std::optional<size_t> input, std::vector<size_t> chosen = {},
                  const Location* destination = nullptr);
  void CheckCounts(const std::vector<TaskReport>& reports) const;
  // Keeps the reports for Conclude, which it calls before it throws a task's failure.
  std::vector<TaskReport>& Accept(Finished& finished);
  void Conclude();

  StageScope& scope_;
  const Steps& steps_;
  Context& context_;
  Weighing weighing_;
  std::map<const Step*, size_t> right_rows_;
  std::vector<std::vector<TaskReport>> accepted_;
};

}  // namespace pqflow
