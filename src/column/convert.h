// column/convert.h: changing the type of a whole column.
#pragma once

#include <vector>

#include "column/column.h"
#include "value/convert.h"

namespace pqflow {

// The rows whose numbers do not say all that their cells did.
struct AlteredRows {
  std::vector<RowIndex> rounded;     // To a whole number.
  std::vector<RowIndex> lost_zeros;  // As in 00421.
};

// Convert (value/convert.h) for each cell, with quick paths for the usual spellings. Pending cells stay
// pending.
Column ConvertColumn(const Column& column, const Value& type, const Locale& locale,
                     AlteredRows* altered = nullptr);

}  // namespace pqflow
