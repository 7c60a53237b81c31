// dataflow/spread/placement.h: says which steps executors run, which the driver runs, and why.
#pragma once

#include <string>

#include "dataflow/spread/steps.h"

namespace pqflow {

// A clause that says why no step of a query may be spread, or empty text. Making its plan read
// `planning_bytes`.
std::string WhatPreventsSpreading(const Context& context, int64_t planning_bytes);

// These give whole sentences.
std::string AllOnDriver(std::string_view why);
std::string OnDriverFrom(const Step& step, std::string_view why);
// Empty if executors can run it.
std::string WhyOnDriver(const Step& step);
// What can be said without reading the data.
std::string ExplainPlacement(const PlanRef& table, int64_t planning_bytes);

}  // namespace pqflow
