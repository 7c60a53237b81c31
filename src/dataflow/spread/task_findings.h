// dataflow/spread/task_findings.h: adds what tasks met and measured to the driver's output, as if it had read
// their rows.
#pragma once

#include "dataflow/spread/job.h"

namespace pqflow {

// For the reports of one stage, in the output's activity. `files` has the binaries that the driver knows, by
// path.
void AbsorbFindings(std::vector<TaskReport>& reports, const Steps& steps,
                    const std::map<std::string, Value>& files);

}  // namespace pqflow
