// table/later_headers.h: finds the headers of later files, where only the first file's became the columns'
// names.
#pragma once

#include "table/plan.h"

namespace pqflow {

// `table`, whose names came from the first row of `header`, with a note for each other file that has them
// there.
PlanRef NoteLaterHeaders(const PlanRef& table, const Origin& header);

}  // namespace pqflow
