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

// Gives the name of the last step or query that they made, if any.
std::string ApplyEdits(editor::Draft& draft, const Json& edits);

}  // namespace pqflow::server
