// dataflow/editor/query_edits.h: changes to a dataflow's queries, in its M and its metadata alike.
#pragma once

#include <string>
#include <string_view>

#include "dataflow/editor/code.h"
#include "dataflow/editor/draft.h"
#include "dataflow/editor/metadata.h"

namespace pqflow::editor {

// These two give the query's name, which has a number if `name` is taken.
std::string AddQuery(Draft& draft, const std::string& name, const Code& code, QueryRole role);
// Adds the queries of another section, whose last one is the output and takes `name`.
std::string ImportQueries(Draft& draft, std::string section, const std::string& name);

void SetQuery(Draft& draft, const std::string& query, const Code& code);
// Keeps the rest of the parameter's metadata.
void SetParameter(Draft& draft, const std::string& query, const Code& value, const Code& type);
void RenameQuery(Draft& draft, const std::string& query, const std::string& name);
// Refuses if another query uses it.
void DeleteQuery(Draft& draft, const std::string& query);

// As in Power Query, a function that was made from a sample query takes over each change to that query. One
// that already differed from it in `before` is left alone.
void UpdateBoundFunctions(Draft& draft, const std::string& before);

// The section's new text. An empty `literal` removes the attribute.
std::string SetAttribute(const std::string& mashup, const std::string& query, std::string_view attribute,
                         const std::string& literal);

}  // namespace pqflow::editor
