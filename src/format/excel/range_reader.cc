#include "format/excel/range_reader.h"

#include <algorithm>
#include <bit>

#include "column/builder.h"
#include "eval/loss_report.h"
#include "value/type.h"

namespace pqflow {
namespace {

using Form = SheetCell::Form;

// Keeps a batch small however many columns have cells.
constexpr size_t kMaxBatchCells = size_t{1} << 20;
// Titles and headers are text above columns of other kinds. Small first batches keep them apart, so that the
// later ones need no boxed cells.
constexpr size_t kBatchGrowth = 16;

Kind KindOf(Form form) {
  switch (form) {
    case Form::kNumber:
      return Kind::kNumber;
    case Form::kLogical:
      return Kind::kLogical;
    case Form::kDate:
      return Kind::kDate;
    case Form::kDateTime:
      return Kind::kDateTime;
    case Form::kShared:
    case Form::kText:
      return Kind::kText;
    default:
      return Kind::kNull;
  }
}

class BatchMaker {
 public:
  BatchMaker(const Context& context, const Workbook& workbook, const Area& area, uint32_t least_last_row,
             ColumnMask wanted, CellBlocks blocks)
      : context_(context),
        workbook_(&workbook),
        area_(area),
        wanted_(wanted.begin(), wanted.end()),
        blocks_(std::move(blocks)),
        first_row_(area.first_row),
        last_row_(least_last_row),
        builders_(wanted_.size()) {}

  std::optional<Batch> Next() {
    end_row_ = first_row_ + batch_rows_;
    Fill();
    end_row_ = std::min(end_row_, last_row_ + 1);
    if (end_row_ <= first_row_) {
      if (failure_) throw failure_;
      return std::nullopt;
    }
    Batch batch{
        .rows = end_row_ - first_row_,
        .columns = std::vector<Column>(wanted_.size()),
        .origin = {.file = workbook_->package().file(), .first_line = static_cast<int64_t>(first_row_)}};
    const Column nulls = Column::Constant({}, batch.rows);
    for (size_t column = 0; column < wanted_.size(); ++column) {
      if (wanted_[column]) batch.columns[column] = builders_[column] ? Finish(column, batch.rows) : nulls;
    }
    first_row_ = end_row_;
    started_ = 0;
    batch_rows_ = std::min(batch_rows_ * kBatchGrowth, context_.settings.batch_rows);
    return batch;
  }

 private:
  void Fill() {
    do {
      if (!block_) continue;
      for (const std::vector<SheetCell>& cells = block_->cells; next_cell_ < cells.size(); ++next_cell_) {
        if (cells[next_cell_].row >= end_row_) return;
        Add(cells[next_cell_]);
      }
    } while (last_row_of_blocks_ < end_row_ && NextBlock());
  }

  bool NextBlock() {
    if (!blocks_) return false;
    context_.CheckCancelled();
    next_cell_ = 0;
    block_ = nullptr;
    try {
      block_ = blocks_();
    } catch (const Error& error) {
      failure_ = error;
      last_row_ = std::min(last_row_, last_row_of_blocks_);
    }
    if (!block_) {
      blocks_ = nullptr;
      return false;
    }
    if (block_->outside > 0) ReportCellsOutside();
    if (block_->uncalculated > 0) ReportUncalculated();
    last_row_of_blocks_ = block_->last_row;
    last_row_ = std::clamp<size_t>(last_row_of_blocks_, last_row_, area_.last_row);
    return true;
  }

  void ReportCellsOutside() const {
    Error error = workbook_->package().Invalid(
        "The sheet has cells outside the area that it declares, and they are not read.",
        "Pass [InferSheetDimensions = true] as the second argument of Excel.Workbook.");
    error.Edit().line = block_->first_outside_row;
    context_.losses->Record({LossRule::kDroppedData, error, block_->outside},
                            {.scan = scan_, .user = CurrentSite()});
  }

  void ReportUncalculated() const {
    Error error = workbook_->package().Invalid("A formula has no stored result, so its cell is null.",
                                               "Open the workbook in a spreadsheet program, and save it.");
    error.Edit().line = block_->first_uncalculated_row;
    context_.losses->Record({LossRule::kUncalculatedFormulas, error, block_->uncalculated}, {.scan = scan_});
  }

  void Add(const SheetCell& cell) {
    const size_t column = cell.column - area_.first_column;
    if (cell.form == Form::kBlank || !wanted_[column]) return;
    if (!builders_[column]) Start(column, cell.row);
    ColumnBuilder& builder = *builders_[column];
    const size_t row = cell.row - first_row_;
    if (builder.size() > row) return;  // The cell was written twice.
    while (builder.size() < row) builder.AppendNull();
    switch (cell.form) {
      case Form::kNumber:
        return builder.AppendNumber(cell.number);
      case Form::kLogical:
        return builder.AppendLogical(cell.integer != 0);
      case Form::kDate:
      case Form::kDateTime:
        return builder.AppendMoment({KindOf(cell.form), 0, cell.integer});
      case Form::kText:
        return builder.AppendText(block_->TextOf(cell));
      case Form::kShared:
        if (!strings_) strings_ = Ref<const SharedStrings>(&workbook_->strings());
        if (static_cast<size_t>(cell.integer) < strings_->texts.size()) {
          return builder.AppendBorrowed(strings_->texts[cell.integer]);
        }
        return builder.AppendError(CellError(cell, "The cell refers to a text that the workbook lacks."));
      default:
        return builder.AppendError(CellError(cell, Format("Invalid cell value '{}'.", block_->TextOf(cell))));
    }
  }

  void Start(size_t column, size_t row) {
    end_row_ = std::clamp(first_row_ + kMaxBatchCells / ++started_, row + 1, end_row_);
    builders_[column] = std::make_unique<ColumnBuilder>(end_row_ - first_row_);
  }

  Column Finish(size_t column, size_t rows) {
    const std::unique_ptr<ColumnBuilder> builder = std::move(builders_[column]);
    while (builder->size() < rows) builder->AppendNull();
    if (strings_) builder->Borrow(strings_);
    return builder->Finish();
  }

  Error CellError(const SheetCell& cell, std::string_view message) const {
    Error error = workbook_->package().Invalid(
        message, "Correct the cell in the workbook, or replace it with Table.ReplaceErrorValues.");
    error.Edit().line = cell.row;
    return error;
  }

  const Context& context_;
  Ref<const Workbook> workbook_;
  Area area_;
  std::vector<uint8_t> wanted_;
  CellBlocks blocks_;
  Ref<const CellBlock> block_;
  size_t next_cell_ = 0;
  Error failure_;  // Raised after the rows before it.
  Ref<const SharedStrings> strings_;
  size_t first_row_, end_row_ = 0;  // Of the batch in hand.
  size_t last_row_, last_row_of_blocks_ = 0;
  size_t batch_rows_ = 1;
  std::vector<std::unique_ptr<ColumnBuilder>> builders_;  // For the columns that have a cell in this batch.
  size_t started_ = 0;
  uint64_t scan_ = LossOccasion::NewScan();
};

}  // namespace

SheetRange::SheetRange(const Context& context, const Workbook& workbook, const WorkbookItem& item,
                       RangeOptions options)
    : context_(context), workbook_(&workbook), sheet_part_(item.sheet_part) {
  std::optional<Area> declared = item.area;
  if (!declared && !options.infer_area) declared = DeclaredArea(workbook, sheet_part_);
  if (item.area && item.area->last_row < kSheetRows) least_last_row_ = item.area->last_row;
  // Programs that do not know a sheet's size beforehand declare its first cell, or the whole grid.
  const bool one_cell = declared && declared->width() == 1 && declared->first_row == declared->last_row;
  const bool whole_grid = declared == Area();
  const bool end_known = item.area || (declared && !one_cell && !whole_grid);
  may_miss_cells_ = end_known && !item.area;
  if (declared) area_ = end_known ? *declared : Area{declared->first_row, declared->first_column};
  if (!end_known || options.will_ask_types) KeepCells();
  if (end_known) return;
  const Area used = UsedArea(/*with_blanks=*/!whole_grid);
  area_ = declared ? Area{area_.first_row, area_.first_column, used.last_row, used.last_column} : used;
}

void SheetRange::KeepCells() {
  const CellBlocks blocks = Blocks();
  kept_ = std::make_shared<std::vector<Ref<const CellBlock>>>();
  while (Ref<const CellBlock> block = blocks()) {
    context_.CheckCancelled();
    kept_->push_back(std::move(block));
  }
}

// Without any cell, it has one column and no rows.
Area SheetRange::UsedArea(bool with_blanks) const {
  Area used{.first_row = kSheetRows,
            .first_column = kSheetColumns,
            .last_row = 0,
            .last_column = area_.first_column};
  for (const Ref<const CellBlock>& block : *kept_) {
    for (const SheetCell& cell : block->cells) {
      if (cell.form == Form::kBlank && !with_blanks) continue;
      used.first_row = std::min(used.first_row, cell.row);
      used.last_row = cell.row;
      used.first_column = std::min<uint32_t>(used.first_column, cell.column);
      used.last_column = std::max<uint32_t>(used.last_column, cell.column);
    }
  }
  used.first_column = std::min(used.first_column, used.last_column);
  return used;
}

CellBlocks SheetRange::Blocks() const {
  if (!kept_) return ReadCells(*workbook_, sheet_part_, area_, may_miss_cells_);
  return
      [kept = kept_, next = size_t{0}]() mutable { return next < kept->size() ? (*kept)[next++] : nullptr; };
}

std::vector<Value> SheetRange::ColumnTypes(size_t header_rows) const {
  std::vector<uint32_t> kinds(width());  // A bit for each kind.
  for (const CellBlocks blocks = Blocks(); const Ref<const CellBlock> block = blocks();) {
    for (const SheetCell& cell : block->cells) {
      if (cell.form == Form::kBlank || cell.row < area_.first_row + header_rows) continue;
      kinds[cell.column - area_.first_column] |= 1U << static_cast<unsigned>(KindOf(cell.form));
    }
  }
  std::vector<Value> types;
  for (uint32_t found : kinds) {
    found &= ~(1U << static_cast<unsigned>(Kind::kNull));
    types.push_back(std::has_single_bit(found)
                        ? Nullable(PrimitiveType(static_cast<Kind>(std::countr_zero(found))))
                        : AnyType());
  }
  return types;
}

Reader SheetRange::Read(const ColumnMask& columns) const {
  return [range = *this, columns, maker = std::shared_ptr<BatchMaker>()]() mutable {
    if (!maker) {
      maker = std::make_shared<BatchMaker>(range.context_, *range.workbook_, range.area_,
                                           range.least_last_row_, columns, range.Blocks());
    }
    return maker->Next();
  };
}

}  // namespace pqflow
