// table/near_names.h: names that a person would take for the same.
#pragma once

#include <string>

namespace pqflow {

std::u16string WithoutCaseOrSpaces(const std::string& name);

}  // namespace pqflow
