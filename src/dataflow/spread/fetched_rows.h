// dataflow/spread/fetched_rows.h: the rows that tasks have left for the driver, fetched as they are read.
#pragma once

#include "dataflow/spread/job.h"
#include "dataflow/spread/spread_run.h"

namespace pqflow {

// The driver fetches whole partitions, so each task spreads its blocks over up to this many.
inline constexpr size_t kPartitionsPerTask = 128;
// One for each block.
std::vector<size_t> PartitionsForDriver(const std::vector<Blocks::Size>& blocks, size_t task);

// They end in the first failure among the reports.
Pieces FetchRows(SpreadRun& run, size_t stage, const std::vector<TaskReport>& reports);

// As the task met it.
[[noreturn]] void ThrowFailure(const Error& failure, bool is_fault);

}  // namespace pqflow
