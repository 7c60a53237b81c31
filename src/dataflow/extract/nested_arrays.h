// dataflow/extract/nested_arrays.h: a column of lists, records or tables as Arrow's lists and structs.
#pragma once

#include <string>
#include <vector>

#include "column/column.h"
#include "eval/context.h"
#include "eval/loss.h"
#include "format/arrow/arrow_table.h"

namespace pqflow {

// Whoever takes a value out of M walks it on an ordinary stack. Arrow's own library stops at 64.
inline constexpr int kMaxExtractedDepth = 60;
Fault NestedTooDeeply();

inline LossRule RuleForErrorCell(const Error& error) {
  return error->misread ? LossRule::kWrongCulture : LossRule::kErrorCells;
}

struct ArrowColumn {
  ArrowField field;
  std::vector<ArrowChunk> chunks;
};

// A chunk for each part. The types come from all the values: records give a struct with every field that any
// has, and a table is a list of records. An error becomes null, and joins `losses`.
ArrowColumn ToNestedArrays(const Context& context, const std::string& name, std::vector<Column> parts,
                           std::vector<Loss>& losses);

}  // namespace pqflow
