// server/edits.h: the edits that the page asks for, by name. Call these inside RunGuarded.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "dataflow/editor/draft.h"

namespace pqflow::editor {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Draft, path, read_only, mashup, metadata)
}  // namespace pqflow::editor

namespace pqflow::server {

using Json = nlohmann::json;

// Gives the name of the step or query that it made, if it made one. An edit that names no query is of `made`.
std::string ApplyEdit(editor::Draft& draft, const Json& edit, const std::string& made);

}  // namespace pqflow::server
