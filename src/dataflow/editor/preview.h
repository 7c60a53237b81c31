// dataflow/editor/preview.h: the first rows of a step, and the profile of all of them. Neither writes
// anything.
//
// Each call evaluates in a session of its own, which `options.cancelled` stops, and returns plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataflow/editor/draft.h"
#include "dataflow/editor/profile.h"
#include "dataflow/options.h"

namespace pqflow::editor {

struct CellPlace {
  size_t row = 0, column = 0;
};

struct PreviewRequest {
  Draft draft;
  std::string query;
  std::string step;             // If empty, the last.
  std::vector<CellPlace> path;  // Down through nested values.
  size_t rows = 1000;
};

struct CellError {
  std::string reason, message, value, hint;
  std::string query, step, file;
  int64_t line = 0;
};

struct PreviewCell {
  Value value;  // Null unless it is a scalar.
  Kind kind = Kind::kNull;
  int32_t error = -1;  // Among the preview's errors.
};

struct PreviewColumn {
  std::string name;
  std::string type;  // A keyword such as "date", or a name such as "Int64.Type".
  std::vector<PreviewCell> cells;
  ColumnProfile profile;
  std::vector<std::string> nested_names;  // Of the tables and records in it.
};

// A list is shown as one column, a record as a column of names and one of values, and any other value as one
// cell.
struct Preview {
  Kind kind = Kind::kNull;
  size_t rows = 0;
  bool complete = true;
  bool may_grow = false;  // Asking for more rows would give more.
  std::vector<PreviewColumn> columns;
  std::vector<CellError> errors;
  std::vector<std::string> losses;  // The report of each loss in these rows that would stop a run.
};

Preview PreviewStep(const PreviewRequest& request, Options options);
// Of the rows that a run would see, so steps that are only for previews are skipped.
std::vector<ColumnProfile> ProfileStep(const PreviewRequest& request, Options options);

}  // namespace pqflow::editor
