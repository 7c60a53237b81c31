// fuzz/targets.h: one entry to each parser that the project wrote.
#pragma once

#include <functional>
#include <map>
#include <string_view>

namespace pqflow {

// Call these inside RunGuarded. An Error or a Fault is a proper answer, and anything else is a finding.
const std::map<std::string_view, std::function<void(std::string_view)>>& FuzzTargets();

}  // namespace pqflow
