// dataflow/spread/key_shuffle.h: a group or a distinct across tasks.
//
// Rows go to a task that a hash of their key picks, and it finishes those keys. Each result then goes back to
// where its first row came from, which restores M's order.
#pragma once

#include "dataflow/spread/blocks.h"
#include "dataflow/spread/steps.h"
#include "table/group_scan.h"

namespace pqflow {

class KeyShuffle {
 public:
  // `wanted` is of the step's own columns.
  KeyShuffle(const Step& step, ColumnMask wanted);

  const ColumnMask& reads() const { return reads_; }  // Of its input.
  // Whether tasks can send one row for each of their keys.
  bool may_condense() const { return !aggregate_ || aggregate_->only_summaries(); }

  // The three stages. The first returns PartialGroups::WeighSummands of all its rows, if `exact_sums`.
  double SendByKey(const Plan& rows, size_t task, bool condensed, bool exact_sums, size_t partitions,
                   Blocks& sent) const;
  void SendBack(Blocks& received, bool condensed, size_t senders, size_t partitions, Blocks& sent) const;
  Pieces InOrder(Blocks& received) const;

 private:
  Batch Placed(Batch rows, size_t task, size_t start, RowIndices numbers) const;
  PlanRef Finished(Blocks& received) const;

  const Plan& plan_;
  ColumnMask wanted_;
  std::optional<Aggregator> aggregate_;  // Unless it is a distinct.
  RowKey key_;
  ColumnMask reads_;
};

}  // namespace pqflow
