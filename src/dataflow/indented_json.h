// dataflow/indented_json.h: JSON for a file or a terminal.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace pqflow {

inline std::string IndentedJson(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace pqflow
