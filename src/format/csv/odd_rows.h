// format/csv/odd_rows.h: finds the rows that lose data as they are cut into columns, or that lack some.
#pragma once

#include <optional>

#include "column/batch.h"
#include "format/csv/csv_reader.h"

namespace pqflow {

// For the blocks of one reader.
class OddRows {
 public:
  OddRows(const Context& context, CsvTable table, size_t columns)
      : context_(context), table_(std::move(table)), columns_(columns) {}

  // Spares reading the first row again.
  void SetFirstWidth(uint32_t width) { first_width_ = width; }
  // Adds the losses of a batch that starts at `first_row`. `common_width` is zero if its rows differ.
  void Mark(const FieldIndex& index, size_t first_row, uint32_t common_width, Batch& batch);

 private:
  void MarkWidth(const FieldIndex& index, size_t index_row, RowIndex row, Batch& batch);
  void MarkIfLong(const FieldIndex& index, size_t index_row, RowIndex row, Batch& batch);
  void MarkOpenQuote(std::string_view field, RowIndex row, Batch& batch);
  uint32_t FirstWidth();
  Ref<const LossCause> Cause(LossRule rule, LossCause::Extent extent, const std::string& message,
                             std::string hint = {}) const;

  const Context& context_;
  CsvTable table_;
  size_t columns_;
  std::optional<uint32_t> first_width_;
  Ref<const LossCause> empty_, short_, long_, ragged_, wider_, open_quote_;  // Each is made on first use.
};

}  // namespace pqflow
