// dataflow/parameters.h: giving a parameter query a value that was typed as text.
#pragma once

#include <string>
#include <vector>

#include "dataflow/definition.h"
#include "dataflow/options.h"
#include "syntax/ast.h"
#include "value/error.h"

namespace pqflow {

// `text` in the type of the parameter whose saved value is `saved`, with that value's metadata. It is read
// the same way in every culture. Throws a UsageError.
Value ParameterFromText(const std::string& name, const Value& saved, const std::string& text);
// False for what converts but may not be what was meant: 1,5 as 15, or 03/04/2026 as March.
bool IsUnambiguous(const std::string& text, Kind kind);
// How a value is typed. Null for a kind that cannot be.
const char* SpellingExample(Kind kind);

// The `value meta [...]` of a parameter query, or null for any other.
const syntax::Node* ParameterIn(const syntax::Node* query);

// The required parameters that a run would use and `options` does not give: all of them in public parameters
// mode, and otherwise those with no saved value.
std::vector<std::string> MissingParameters(const syntax::Document& document, const Definition& definition,
                                           const Options& options);
Fault ParametersNotGiven(const std::vector<std::string>& names);

}  // namespace pqflow
