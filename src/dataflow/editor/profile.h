// dataflow/editor/profile.h: what a column holds, in memory that does not grow with its rows.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "column/grouping.h"

namespace pqflow::editor {

// Its values are scalars, so it outlives the session that made it.
struct ColumnProfile {
  struct Frequency {
    Value value;
    int64_t count = 0;
  };

  int64_t valid = 0, errors = 0, empty = 0;  // Null and "" are empty.
  Kind kind = Kind::kNull;                   // Of the most valid cells.
  int64_t distinct = 0, unique = 0;
  bool counted_all = true;           // If not, there are more distinct values than were told apart.
  std::vector<Frequency> commonest;  // Up to 1,000, with null and "" among them.
  // Of numbers, dates and times. The bins have one width, and run from the least to the greatest.
  Value least, greatest;
  std::vector<int64_t> histogram;
};

// One thread at a time.
class Profiler {
 public:
  // It tells apart about this many distinct values.
  explicit Profiler(size_t most_distinct) : most_distinct_(most_distinct) {}

  void Add(const Column& settled);
  ColumnProfile Finish();

 private:
  void Measure(const Value& value);
  void Count(const Column& scalars);

  size_t most_distinct_;
  ColumnProfile profile_;
  std::array<int64_t, static_cast<size_t>(Kind::kType) + 1> kinds_{};
  KeyTable keys_;
  std::vector<ColumnProfile::Frequency> frequencies_;  // By id.
  double least_ = 0, greatest_ = 0;
  double bin_width_ = 0x1p-20;
  std::map<double, int64_t> bins_;  // By a whole number of widths.
};

}  // namespace pqflow::editor
