// format/arrow/lent_cells.h: lets cells that came from an Arrow array, and did not change, leave as that
// array.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "column/column.h"
#include "format/arrow/arrow_table.h"

namespace pqflow {

// A flat array in another library's memory.
struct LentArray final : Object {
  std::string format;
  int64_t offset = 0;
  std::vector<const void*> buffers;
  std::shared_ptr<const void> owner;
};

// Consecutive cells of one.
struct LentCells {
  Ref<const LentArray> array;  // Null if there are none.
  int64_t begin = 0, length = 0, null_count = 0;

  bool Precedes(const LentCells& next) const { return array == next.array && begin + length == next.begin; }
  ArrowChunk AsChunk() const {
    return {length, null_count, array->buffers, {array}, {}, array->offset + begin};
  }
};

// `cells`, which were converted from `array` at `begin`, with a note of that.
Column WithLender(const Column& cells, Ref<const LentArray> array, int64_t begin);
// None unless `cells` is such a column, just as it was.
LentCells LenderOf(const Column& cells);

}  // namespace pqflow
