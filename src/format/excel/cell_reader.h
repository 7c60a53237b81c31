// format/excel/cell_reader.h: the cells that a sheet really has, a block of rows at a time.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "format/excel/workbook.h"

namespace pqflow {

struct SheetCell {
  enum class Form : uint8_t { kBlank, kNumber, kLogical, kDate, kDateTime, kShared, kText, kError };
  struct Span {
    uint32_t begin, size;
  };

  uint32_t row = 0;
  uint16_t column = 0;
  Form form = Form::kBlank;
  union {
    double number;
    int64_t integer;  // A logical, ticks, or the index of a shared string.
    Span text;        // Of a text or an error, in its block.
  };
};

struct CellBlock final : Object {
  std::vector<SheetCell> cells;  // In the order of their rows.
  std::string text;
  uint32_t last_row = 0;  // Of the rows so far, with cells or without.
  // Cells with a value that lie outside the area, if they are looked for.
  int64_t outside = 0;
  uint32_t first_outside_row = 0;
  // Formulas whose result is not stored.
  int64_t uncalculated = 0;
  uint32_t first_uncalculated_row = 0;

  std::string_view TextOf(const SheetCell& cell) const {
    return {text.data() + cell.text.begin, cell.text.size};
  }
};

// Gives the next block, or null at the end.
using CellBlocks = std::function<Ref<const CellBlock>()>;

// The area that the sheet says it uses.
std::optional<Area> DeclaredArea(const Workbook& workbook, const std::string& sheet_part);
// Keeps the cells inside `area`, and stops reading after it unless it `looks_outside`.
CellBlocks ReadCells(const Workbook& workbook, const std::string& sheet_part, const Area& area,
                     bool looks_outside);

}  // namespace pqflow
