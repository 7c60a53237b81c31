#include "format/csv/odd_rows.h"

#include <algorithm>
#include <map>

#include "eval/loss_report.h"
#include "value/number_parse.h"

namespace pqflow {
namespace {

using Extent = LossCause::Extent;

std::string_view Field(const FieldIndex& index, uint32_t field) {
  return {index.text + index.Begin(field), index.End(field) - index.Begin(field)};
}

bool EndsInQuotes(std::string_view field, CsvQuotes quotes) {
  if (quotes == CsvQuotes::kAnywhere) return std::ranges::count(field, '"') % 2 == 1;
  if (quotes == CsvQuotes::kNowhere || !field.starts_with('"')) return false;
  for (size_t at = field.find('"', 1); at != std::string_view::npos; at = field.find('"', at + 2)) {
    if (!field.substr(at + 1).starts_with('"')) return false;
  }
  return true;
}

// The smallest of those that tie. Rows of one field, which are titles or empty, have no say.
uint32_t CommonestWidth(const FieldIndex& index, size_t first_row, size_t rows) {
  std::map<uint32_t, size_t> counts;
  for (size_t row = first_row; row < first_row + rows; ++row) ++counts[index.Width(row)];
  counts.erase(1);
  return counts.empty()
             ? UINT32_MAX
             : std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

}  // namespace

void OddRows::Mark(const FieldIndex& index, size_t first_row, uint32_t common_width, Batch& batch) {
  const bool usual_width = common_width == columns_;
  const bool mostly_narrower = common_width == 0 && CommonestWidth(index, first_row, batch.rows) < columns_;
  // Where quotes may hold line breaks, one that stays open runs to the end of the file.
  const size_t first_open = index.quotes.empty()                  ? batch.rows
                            : table_.source.dialect.quoted_breaks ? batch.rows - 1
                                                                  : 0;
  for (RowIndex row = usual_width ? first_open : 0; row < batch.rows; ++row) {
    if (row >= first_open) {
      const std::string_view last = Field(index, index.first_fields[first_row + row + 1] - 1);
      if (EndsInQuotes(last, table_.source.dialect.quotes)) MarkOpenQuote(last, row, batch);
    }
    if (index.Width(first_row + row) != columns_) {
      MarkWidth(index, first_row + row, row, batch);
    } else if (mostly_narrower) {
      MarkIfLong(index, first_row + row, row, batch);
    }
  }
}

void OddRows::MarkWidth(const FieldIndex& index, size_t index_row, RowIndex row, Batch& batch) {
  const uint32_t width = index.Width(index_row);
  const uint32_t first = index.first_fields[index_row];
  std::vector<RowLoss>& losses = batch.origin.losses;
  if (width == 1 && Field(index, first).empty()) {
    if (!empty_)
      empty_ = Cause(LossRule::kEmptyRows, Extent::kRow, "An empty line became a row without data.");
    losses.push_back({row, empty_});
  } else if (width < columns_ && width < FirstWidth()) {
    if (!short_)
      short_ = Cause(LossRule::kShortRows, Extent::kRow, "A row has fewer fields than the file's first.");
    losses.push_back({row, short_});
  }
  for (size_t column = columns_; table_.extra_fields == CsvExtraFields::kIgnore && column < width; ++column) {
    const std::string_view field = TrimBlanks(Field(index, first + column));
    if (field.empty() || field == R"("")") continue;
    const bool has_header = width <= FirstWidth();
    Ref<const LossCause>& cause = has_header ? wider_ : ragged_;
    if (!cause) {
      cause = Cause(LossRule::kDroppedData, has_header ? Extent::kExtraColumn : Extent::kRow,
                    Format("A row has data beyond the {} columns that are read.", columns_),
                    has_header ? Format("Raise Columns to {} in Csv.Document, or leave it out.", FirstWidth())
                               : "If a value holds the delimiter, put it in quotes in the file. Otherwise "
                                 "raise Columns in Csv.Document.");
    }
    losses.push_back({row, cause, field});
    break;
  }
}

// A row that fits, and is wider than the first and than most, may have had its cells shifted by a stray
// delimiter.
void OddRows::MarkIfLong(const FieldIndex& index, size_t index_row, RowIndex row, Batch& batch) {
  if (FirstWidth() >= columns_ || TrimBlanks(Field(index, index.first_fields[index_row + 1] - 1)).empty())
    return;
  if (!long_)
    long_ = Cause(LossRule::kLongRows, Extent::kRow, "A row has more fields than the file's others.");
  batch.origin.losses.push_back({row, long_});
}

void OddRows::MarkOpenQuote(std::string_view field, RowIndex row, Batch& batch) {
  const bool quoted_breaks = table_.source.dialect.quoted_breaks;
  if (!open_quote_) {
    open_quote_ = Cause(LossRule::kDroppedData, Extent::kColumns,
                        quoted_breaks ? "A quote never closes, so the rest of the file becomes one cell."
                                      : "A quote does not close on its line.",
                        quoted_breaks ? "Close the quote in the file, or set QuoteStyle to QuoteStyle.None "
                                        "if no value has a line break."
                                      : "If a value has a line break, set QuoteStyle to QuoteStyle.Csv. "
                                        "Otherwise close the quote in the file.");
  }
  const size_t line_end = std::min(field.find_first_of("\r\n"), field.size());
  if (TrimBlanks(field.substr(line_end)).empty()) {
    batch.origin.losses.push_back({row, open_quote_, field.substr(0, line_end)});
    return;
  }
  // The later lines are lost whatever becomes of this row.
  Error error = open_quote_->error;
  error.Edit().line = batch.origin.Line(row);
  error.Edit().detail = field.substr(0, line_end);
  context_.losses->Record({LossRule::kDroppedData, error},
                          {.scan = LossOccasion::NewScan(), .user = CurrentSite()});
}

uint32_t OddRows::FirstWidth() {
  constexpr size_t kFirstRowBytes = 4096;
  if (!first_width_) {
    BlockReader reader(context_, table_.source);
    first_width_ = reader.Next(kFirstRowBytes) ? reader.index().Width(0) : 0;
  }
  return *first_width_;
}

Ref<const LossCause> OddRows::Cause(LossRule rule, Extent extent, const std::string& message,
                                    std::string hint) const {
  Error error = DataFormatError(message).WithHint(std::move(hint));
  error.Edit().file = table_.source.binary.AsBinary().Path();
  // A stray delimiter shifts the later cells, so only a filter on the first may drop such a row, as a footer.
  std::vector<std::string> shifted;
  if (rule == LossRule::kDroppedData && extent == Extent::kRow && table_.names && columns_ > 0)
    shifted.assign(table_.names->all().begin() + 1, table_.names->all().end());
  return Make<LossCause>(rule, std::move(error), extent, std::move(shifted));
}

}  // namespace pqflow
