// dataflow/spread/sort_shuffle.h: a sort across tasks.
//
// Samples of the keys cut the result into a range per task. Each row is sent to its range, which is sorted
// alone.
#pragma once

#include "dataflow/spread/blocks.h"
#include "table/sorted_runs.h"

namespace pqflow {

// Of one task's rows.
struct KeySamples {
  std::vector<Batch> keys;
  std::vector<double> weights;  // By batch: the rows that each of its samples stands for.
  KeyTraits traits;
  std::vector<bool> descending;
};

// Where each range but the first begins: at a key, and among rows with that key, at those of a task.
struct RangeStarts {
  Batch keys;
  std::vector<size_t> tasks;
};

// It keeps no samples of keys that have no one order.
KeySamples SampleKeys(const Plan& rows, const RowOrder& order);
// Nothing if the keys have no one order.
std::optional<RangeStarts> ChooseRanges(const std::vector<KeySamples>& of_tasks, size_t ranges);
void SendToRanges(const Plan& rows, const ColumnMask& columns, const RowOrder& order,
                  const RangeStarts& starts, size_t task, Blocks& sent);

}  // namespace pqflow
