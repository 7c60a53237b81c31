#include "dataflow/extract/arrow_output.h"

#include <algorithm>
#include <mutex>

#include "dataflow/extract/arrow_types.h"
#include "dataflow/extract/nested_arrays.h"
#include "format/arrow/array_builder.h"
#include "format/arrow/lent_cells.h"
#include "table/scheduler.h"

namespace pqflow {
namespace {

constexpr size_t kChunkRows = 131'072;
constexpr size_t kRunRows = 4 * kChunkRows;

// A column with no declared type takes one from its values, and widens it when later ones disagree.
class ColumnTypes {
 public:
  explicit ColumnTypes(const Plan& table) : locale_(table.context().locale), evidence_(table.width()) {
    for (const Value& type : table.schema().types) declared_.push_back(ArrowTypeOf(type.AsType()));
  }

  // For settled cells, from any thread: nothing if they, and all before them, are nulls or errors.
  std::optional<ArrowType> For(size_t column, const Column& cells) {
    if (declared_[column]) return declared_[column];
    const ArrowEvidence more = ArrowEvidence::Of(cells, locale_);
    const std::lock_guard lock(mutex_);
    const std::optional<ArrowType> before = evidence_[column].type();
    evidence_[column].Merge(more);
    if (before && before != evidence_[column].type()) outdated = true;
    return evidence_[column].type();
  }

  ArrowType Final(size_t column) const {
    return declared_[column].value_or(evidence_[column].type().value_or(ArrowType()));
  }

  std::atomic<bool> outdated = false;  // What was converted so far is no use.

 private:
  const Locale& locale_;
  std::vector<std::optional<ArrowType>> declared_;
  std::mutex mutex_;
  std::vector<ArrowEvidence> evidence_;
};

// One column of one batch.
struct Cells {
  std::optional<ArrowType> type;
  Column converted;
  LentCells lent;  // The same cells, if they need no copy.
};

// One column of one chunk.
class ColumnPart {
 public:
  bool Takes(const Cells& cells) const { return !lent_.array || lent_.Precedes(cells.lent); }

  void Add(const Cells& cells, size_t capacity) {
    if (lent_.array) {
      lent_.length += cells.lent.length;
      lent_.null_count += cells.lent.null_count;
    } else if (cells.lent.array && !builder_ && leading_nulls_ == 0) {
      lent_ = cells.lent;
    } else if (!cells.type) {
      leading_nulls_ += cells.converted.size();
    } else if (cells.type->IsNested()) {
      nested_.push_back(cells.converted);
    } else {
      Builder(*cells.type, capacity).Append(cells.converted);
    }
  }

  ArrowChunk Flat(ArrowType type) {
    return lent_.array ? lent_.AsChunk() : Builder(type, leading_nulls_).Finish();
  }

  Column Nested() {
    nested_.insert(nested_.begin(), Column::Constant(Lazy(), leading_nulls_));
    return Concatenate(nested_);
  }

 private:
  ArrayBuilder& Builder(ArrowType type, size_t capacity) {
    if (!builder_) builder_.emplace(type.stored, capacity).AppendNulls(leading_nulls_);
    return *builder_;
  }

  size_t leading_nulls_ = 0;  // Those that came before the type was known.
  std::optional<ArrayBuilder> builder_;
  std::vector<Column> nested_;
  LentCells lent_;
};

struct Chunk {
  size_t capacity = 0;
  std::vector<ColumnPart> columns;
  size_t rows = 0;

  bool Takes(size_t more, const std::vector<Cells>& cells) const {
    return rows + more <= capacity && std::ranges::equal(columns, cells, &ColumnPart::Takes);
  }
};

// One reading of the table, which is of use unless the types end up outdated.
class Pass {
 public:
  Pass(const Plan& table, ColumnTypes& types) : table_(table), types_(types) {
    RunPieces(table.context(), table.Scan({table.AllColumns()}), {.rows_per_run = [] { return kRunRows; }},
              [this](Run& run) { ReadRun(run); });
  }

  ArrowTable Finish(Findings& findings) {
    findings.Append(std::move(findings_));
    ArrowTable result;
    for (const Chunk& chunk : chunks_)
      result.rows += result.batches.emplace_back(Validity(0).Finish(chunk.rows)).length;
    for (size_t column = 0; column < table_.width(); ++column) {
      ArrowColumn whole =
          types_.Final(column).IsNested() ? NestedColumn(column, findings) : FlatColumn(column);
      result.row.children.push_back(std::move(whole.field));
      for (size_t index = 0; index < chunks_.size(); ++index)
        result.batches[index].children.push_back(std::move(whole.chunks[index]));
    }
    return result;
  }

 private:
  void ReadRun(Run& run) {
    const auto chunks = std::make_shared<std::vector<Chunk>>();
    Findings findings;
    const size_t expected_rows = latest_run_rows_;
    size_t rows = 0;
    while (std::optional<Batch> batch = run.Next()) {
      const std::vector<Cells> columns = Convert(*batch, findings);
      // A type changes only after this is set, so no part is ever given two.
      if (types_.outdated) continue;
      if (chunks->empty() || !chunks->back().Takes(batch->rows, columns)) {
        // Cells never move, so the room is a guess: the rest of a usual run, or else as many again.
        const size_t guess = rows < expected_rows ? expected_rows - rows : rows;
        chunks->push_back(
            {std::max(batch->rows, std::min(guess, kChunkRows)), std::vector<ColumnPart>(columns.size())});
      }
      Chunk& chunk = chunks->back();
      for (size_t column = 0; column < columns.size(); ++column)
        chunk.columns[column].Add(columns[column], chunk.capacity);
      chunk.rows += batch->rows;
      rows += batch->rows;
    }
    latest_run_rows_ = rows;
    run.InOrder([this, chunks, findings = std::move(findings)] {
      std::ranges::move(*chunks, std::back_inserter(chunks_));
      findings_.Append(findings);
    });
  }

  std::vector<Cells> Convert(Batch& batch, Findings& findings) {
    for (Column& column : batch.columns) column = column.Settle();
    const SiteScope scope(table_.site());
    std::vector<Cells> columns;
    std::vector<size_t> failing;
    for (const Column& source : batch.columns) {
      const std::optional<ArrowType> type = types_.For(columns.size(), source);
      const Column converted =
          type && !type->IsNested() ? ToArrowCells(source, *type, table_.context().locale) : source;
      if (converted.FirstError() < batch.rows) failing.push_back(columns.size());
      const LentCells lent = LenderOf(source);
      const bool suits = lent.array && type && !type->IsNested() && lent.array->format == type->Spelling();
      columns.push_back({type, converted, suits ? lent : LentCells()});
    }
    BatchLosses losses(table_, batch);
    for (size_t row = 0; !failing.empty() && row < batch.rows; ++row) {
      for (const size_t column : failing) {
        if (const Lazy cell = columns[column].converted.At(row); cell.is_error())
          losses.AddError(row, column, cell.error());
      }
    }
    losses.Finish(findings);
    // The errors that are left in nested columns are counted later, and these must not be again.
    for (const size_t column : failing) {
      if (Cells& cells = columns[column]; cells.type && cells.type->IsNested())
        cells.converted = WithoutErrors(cells.converted);
    }
    return columns;
  }

  static Column WithoutErrors(const Column& cells) {
    std::vector<RowIndex> rows = RowRange(0, cells.size());
    for (RowIndex& row : rows) row = cells.At(row).is_error() ? kNoRow : row;
    return cells.Take(rows);
  }

  ArrowColumn FlatColumn(size_t column) {
    const ArrowType type = types_.Final(column);
    ArrowColumn whole{{table_.names()[column], type.Spelling()}};
    for (Chunk& chunk : chunks_) whole.chunks.push_back(chunk.columns[column].Flat(type));
    return whole;
  }

  ArrowColumn NestedColumn(size_t column, Findings& findings) {
    const std::string& name = table_.names()[column];
    const SiteScope scope(table_.site());
    std::vector<Column> parts;
    parts.reserve(chunks_.size());
    for (Chunk& chunk : chunks_) parts.push_back(chunk.columns[column].Nested());
    return ToNestedArrays(table_.context(), name, std::move(parts), findings.losses);
  }

  const Plan& table_;
  ColumnTypes& types_;
  std::atomic<size_t> latest_run_rows_ = 0;
  std::vector<Chunk> chunks_;
  Findings findings_;
};

}  // namespace

// When a type widens the table is read again, for the reason that WriteTable gives.
ArrowTable ToArrowTable(const Plan& table, Findings& findings) {
  ColumnTypes types(table);
  while (true) {
    Pass pass(table, types);
    if (!types.outdated.exchange(false)) return pass.Finish(findings);
  }
}

}  // namespace pqflow
