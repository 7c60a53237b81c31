// dataflow/spread/survey.h: what the driver finds out before it starts tasks, by running their steps on no
// rows.
#pragma once

#include "dataflow/spread/sources.h"
#include "eval/loss_report.h"

namespace pqflow {

struct StepSurvey {
  // `fed` is as for Rerouting::Reroute.
  StepSurvey(const std::string& output, const Step& top, const ColumnMask& columns, const Step* fed);

  struct Source {
    const Step* step = nullptr;
    bool whole = false;  // One task reads all of it.
    BoundsTest test;
  };
  std::vector<Source> sources;
  ColumnMask fed_columns;
  struct Use {
    const Step* join = nullptr;
    ColumnMask columns;
  };
  std::map<const Step*, Use> right_tables;  // Those that joins scan.
};

// The bytes that each part of a source is likely to need.
class Weighing {
 public:
  Weighing(Context& context, std::string output);

  WeighedSource Weigh(const StepSurvey::Source& source);

  std::map<std::string, Value> files;  // That tasks may read, by path.
  struct Losses {
    LossReport::Extract extract;
    bool met_again = false;  // By the tasks.
  };
  std::vector<Losses> losses;

 private:
  WeighedSource WeighFiles(const Step& per_file);
  int64_t BytesUnder(const Step& step) const;

  Context& context_;
  std::string output_;
  std::map<std::string, int64_t> listed_sizes_;
};

}  // namespace pqflow
