// dataflow/extract/arrow_output.h: reads a table's rows into Arrow's layout, on all threads.
#pragma once

#include "dataflow/losses/batch_losses.h"
#include "format/arrow/arrow_table.h"

namespace pqflow {

// An error cell becomes null, so judge `findings` before anyone sees the result.
ArrowTable ToArrowTable(const Plan& table, Findings& findings);

}  // namespace pqflow
