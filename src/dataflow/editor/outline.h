// dataflow/editor/outline.h: a draft's queries and steps as an editor lists them. Nothing is evaluated.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "dataflow/editor/draft.h"

namespace pqflow::editor {

struct StepOutline {
  std::string name;
  std::string identifier;  // The name as M spells it.
  std::string code;
};

struct QueryOutline {
  std::string name;
  std::string identifier;
  std::string kind;  // "query", "function", "parameter", or "destination" for one that only describes that.
  std::string code;
  std::vector<StepOutline> steps;
  bool staged = false;
  bool output = false;         // A run writes it, if it proves to be a table.
  std::string attributes;      // As JSON.
  std::string parameter_type;  // A keyword such as "date", or a name such as "Int64.Type".
  // For a destination: the texts by which it navigates, under their field or ItemKind: lakehouseId, Table.
  std::map<std::string, std::string> keys;
};

struct Outline {
  std::string name;

  std::vector<std::string> left_out;
  std::string culture;
  bool partitioned = true, modern = true, fast_copy = true;
  std::vector<QueryOutline> queries;
};

// Throws the syntax error of a draft that does not parse.
Outline OutlineOf(const Draft& draft);

}  // namespace pqflow::editor
