// dataflow/editor/json_text.h: changes to one field of a JSON text, which leave every other byte as it is.
//
// The text must be valid JSON, but for comments, with an object at its top.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pqflow::editor {

// The names of the fields from the top down.
using JsonPath = std::vector<std::string>;

std::string JsonString(std::string_view text);

bool HasJsonObject(const std::string& json, const JsonPath& path);
// `value` is JSON. Objects along the path are made if need be, laid out as their neighbours are.
void SetJsonField(std::string& json, const JsonPath& path, std::string_view value);
// These two do nothing if there is no such field.
void RemoveJsonField(std::string& json, const JsonPath& path);
void RenameJsonField(std::string& json, const JsonPath& path, std::string_view name);

}  // namespace pqflow::editor
