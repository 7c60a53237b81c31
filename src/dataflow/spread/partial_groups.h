// dataflow/spread/partial_groups.h: a group's counts, sums, averages and extremes, worked out from those of
// its parts.
#pragma once

#include "table/group_scan.h"

namespace pqflow {

// Summaries by key, of rows that come a batch at a time.
class KeyedSummaries {
 public:
  KeyedSummaries(RowKey key, const std::vector<ColumnSummary>& summaries);

  size_t size() const { return seen_.size(); }
  // Returns the rows that bring a new key. Throws a key's error, and NeedsRows.
  std::vector<RowIndex> Add(const Batch& batch);
  // Adds a column for each summary to `firsts`, which has a row for each key from `begin` on.
  void AddResults(Batch& firsts, size_t begin) const;

 private:
  RowKey key_;
  KeyTable seen_;
  std::vector<std::pair<int, RunningSummary>> running_;  // With their columns.
};

// For an aggregator that uses only summaries.
class PartialGroups {
 public:
  explicit PartialGroups(Aggregator aggregate);

  // What each task works out.
  const std::vector<ColumnSummary>& partials() const { return partials_; }
  // Whole numbers add up alike in any order, while their sum stays exact. This gives the sum of the sizes of
  // the numbers that are to be added, and throws NeedsRows for a fraction.
  double WeighSummands(const Batch& batch) const;
  // What to work out from the tasks' results, which lie from `first_column` on.
  std::vector<ColumnSummary> Totals(size_t first_column) const;
  // The step's rows, from its input's columns and the totals. Throws NeedsRows.
  Batch Finish(const Batch& totals, size_t first_column) const;

 private:
  size_t PlaceOf(const ColumnSummary& partial) const;

  Aggregator aggregate_;
  std::vector<ColumnSummary> partials_;
};

// Below this, every whole number has a double.
inline constexpr double kLeastInexactSum = 0x1p53;

}  // namespace pqflow
