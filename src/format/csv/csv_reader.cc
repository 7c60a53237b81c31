#include "format/csv/csv_reader.h"

#include <algorithm>

#include "column/builder.h"
#include "format/csv/field_views.h"
#include "format/csv/odd_rows.h"
#include "format/csv/ranges.h"
#include "value/record.h"

namespace pqflow {
namespace {

constexpr size_t kGuessedRowBytes = 256;
constexpr size_t kColumnsPerBlock = 128;
constexpr size_t kSmallestFirstBlock = 4096;
// Keeps a batch small however wide the table is.
constexpr size_t kMaxBatchCells = size_t{1} << 20;

// The lines of rows in a later range. Only a message needs them, so the lines before it are counted then.
class LinesInRange final : public CellSource {
 public:
  LinesInRange(Ref<CsvRanges> ranges, size_t range, Origin within)
      : ranges_(std::move(ranges)), range_(range), within_(std::move(within)) {}
  Lazy At(size_t index) const override { return Value(ranges_->LinesBefore(range_) + within_.Line(index)); }

 private:
  Ref<CsvRanges> ranges_;
  size_t range_;
  Origin within_;
};

class RangeReader {
 public:
  RangeReader(const Context& context, const CsvTable& table, const ScanRequest& request,
              Ref<CsvRanges> ranges, size_t range)
      : ranges_(std::move(ranges)),
        range_(range),
        wanted_(request.columns),
        quotes_(table.source.dialect.quotes),
        extra_fields_(table.extra_fields),
        odd_rows_(context, table, wanted_.size()),
        usual_bytes_(table.block_bytes),
        next_bytes_(table.block_bytes),
        batch_rows_(
            std::clamp<size_t>(kMaxBatchCells / (wanted_.size() + 1), 1, context.settings.batch_rows)) {
    if (request.expected_rows < usual_bytes_ / kGuessedRowBytes) {
      next_bytes_ = std::max(request.expected_rows * kGuessedRowBytes, kSmallestFirstBlock);
    }
    if (const std::string path = table.source.binary.AsBinary().Path(); !path.empty()) file_ = path;
  }

  std::optional<Batch> Next() {
    if (next_row_ == block_rows_ && !NextBlock()) return std::nullopt;
    // Equal shares, so that a block leaves no tiny last batch.
    const size_t left = block_rows_ - next_row_;
    const size_t rows = left / std::max<size_t>((left + batch_rows_ / 2) / batch_rows_, 1);
    FieldViews views(index(), cursor_->block().text(), quotes_, next_row_, rows);
    Batch batch{.rows = rows, .columns = Columns(views), .origin = OriginOf(rows)};
    odd_rows_.Mark(index(), next_row_, views.common_width(), batch);
    if (extra_fields_ == CsvExtraFields::kError) FailLongRows(batch);
    next_row_ += rows;
    return batch;
  }

 private:
  const FieldIndex& index() const { return cursor_->block().index(); }

  bool NextBlock() {
    if (!cursor_) cursor_ = ranges_->Open(range_);
    if (!cursor_ || !cursor_->Next(next_bytes_)) return false;
    next_row_ = 0;
    if (range_ == 0 && block_rows_ == 0) odd_rows_.SetFirstWidth(index().Width(0));
    block_rows_ = index().rows;
    // Aim at one batch to a block.
    const size_t batch_bytes = index().RowBegin(block_rows_) * batch_rows_ / block_rows_;
    // Each column of a batch has a fixed cost, which outweighs the cache in a very wide table.
    const size_t most_bytes = usual_bytes_ * std::clamp<size_t>(wanted_.size() / kColumnsPerBlock, 4, 64);
    next_bytes_ = std::min(std::clamp(batch_bytes, usual_bytes_ / 4 + 1, most_bytes), next_bytes_ * 4);
    return true;
  }

  std::vector<Column> Columns(FieldViews& views) const {
    std::vector<Column> columns(wanted_.size());
    for (uint32_t column = 0; column < columns.size(); ++column) {
      if (!wanted_[column]) continue;
      const bool lists = extra_fields_ == CsvExtraFields::kList && column + 1 == columns.size();
      columns[column] = lists ? views.ListsFrom(column) : views.At(column);
    }
    return columns;
  }

  Origin OriginOf(size_t rows) const {
    const int64_t first_line = cursor_->block().lines_before() + static_cast<int64_t>(next_row_) + 1;
    Origin origin{.file = file_, .first_line = first_line};
    if (const std::vector<uint32_t>& breaks = index().quoted_breaks; !breaks.empty()) {
      ColumnBuilder lines(rows);
      auto passed = std::lower_bound(breaks.begin(), breaks.end(), index().RowBegin(next_row_));
      for (size_t row = 0; row < rows; ++row) {
        while (passed != breaks.end() && *passed < index().RowBegin(next_row_ + row)) ++passed;
        lines.AppendNumber(static_cast<double>(first_line + row + (passed - breaks.begin())));
      }
      origin.lines = lines.Finish();
    }
    if (range_ == 0) return origin;
    auto lines = Make<Vector>(Storage::kBoxed, 0);
    lines->size = rows;
    lines->source = Make<LinesInRange>(ranges_, range_, std::move(origin));
    return {.file = file_, .lines = lines};
  }

  void FailLongRows(Batch& batch) const {
    std::vector<Error> errors;
    for (size_t row = 0; row < batch.rows; ++row) {
      const uint32_t width = index().Width(next_row_ + row);
      if (width <= wanted_.size()) continue;
      errors.resize(batch.rows);
      const Error error = DataFormatError("There were more columns in the result than expected.",
                                          MakeRecord({{"Count", width}}));
      errors[row] =
          batch.Locate(error.WithHint(Format("This row has {} fields. Raise Columns.", width)), row, {});
    }
    for (Column& column : batch.columns) {
      if (errors.empty() || column.absent()) continue;
      auto cells = Make<Vector>(column.vector());  // Shares the views, which nobody else has seen yet.
      for (size_t row = 0; row < batch.rows; ++row) {
        if (errors[row]) cells->SetError(row, errors[row]);
      }
      column = cells;
    }
  }

  Ref<CsvRanges> ranges_;
  size_t range_;
  ColumnMask wanted_;
  CsvQuotes quotes_;
  CsvExtraFields extra_fields_;
  OddRows odd_rows_;
  size_t usual_bytes_, next_bytes_, batch_rows_;
  Value file_;
  std::unique_ptr<CsvRanges::Cursor> cursor_;
  size_t next_row_ = 0, block_rows_ = 0;
};

}  // namespace

Pieces ScanCsv(const Context& context, const CsvTable& table, const ScanRequest& request) {
  return [&context, table, request, ranges = Ref<CsvRanges>(), next = size_t{0}]() mutable -> Reader {
    if (!ranges) ranges = Make<CsvRanges>(context, table.source, table.range_bytes);
    if (next == ranges->size()) return {};
    return [reader = std::make_shared<RangeReader>(context, table, request, ranges, next++)] {
      return reader->Next();
    };
  };
}

size_t WidestRow(const Context& context, const CsvSource& source) {
  uint32_t widest = 0;
  for (BlockReader reader(context, source); reader.Next(kCsvBlockBytes);) {
    const FieldIndex& index = reader.index();
    for (size_t row = 0; row < index.rows; ++row) widest = std::max(widest, index.Width(row));
  }
  return widest;
}

}  // namespace pqflow
