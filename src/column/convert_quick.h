// column/convert_quick.h: reads plainly written numbers and dates, several cells at a time.
//
// Each reader returns the cells that it declined, whose results are left undefined: those in any other
// spelling, longer than 16 bytes, or not padded. What it accepts, it reads exactly as the general parser
// would. `results` must lie in a Buffer, because up to its padding is overwritten.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "column/column.h"
#include "value/convert_number.h"
#include "value/temporal_quick.h"

namespace pqflow {

// Digits, perhaps after a minus sign. It declines a leading zero.
std::vector<RowIndex> ReadPlainIntegers(std::span<const TextView> cells, IntegerRange range,
                                        int64_t* results);

struct PlainDecimals {
  char separator = '.';
  // Of the digits taken as a whole number. At most 2^53, so that one division rounds correctly.
  int64_t magnitude_limit = 1'000'000'000'000'000;
  double most_scale = 1e15;  // Ten to the power of the most decimal places.
};
// The same, with perhaps a decimal separator.
std::vector<RowIndex> ReadPlainDecimals(std::span<const TextView> cells, PlainDecimals style,
                                        double* results);

// yyyy-MM-dd, or the culture's numeric date with a four-digit year. The results are ticks.
std::vector<RowIndex> ReadPlainDates(std::span<const TextView> cells, DateLayout layout, int64_t* results);

}  // namespace pqflow
