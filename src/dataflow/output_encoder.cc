#include "dataflow/output_encoder.h"

#include <algorithm>

#include "dataflow/output_cells.h"
#include "eval/loss_report.h"
#include "eval/memory.h"

namespace pqflow {
namespace {

bool HoldsNested(const Column& cells, size_t row) {
  const Lazy cell = cells.At(row).Settle();
  return cell.is_value() && IsNested(cell.value());
}

Error NestedValue(const Value& value) {
  return DataFormatError(
             Format("We cannot store a value of type {} in a Delta table.", KindName(value.kind())))
      .WithHint(
          "Expand the column, remove it, or turn it into text, as Text.FromBinary(Json.FromValue(_)) does.");
}

Error ForbiddenNull() {
  return DataFormatError("We cannot store null in a column that the Delta table declares as not nullable.")
      .WithHint("Replace the nulls, or remove their rows.");
}

}  // namespace

OutputEncoder::OutputEncoder(const Plan& query, const WriteRequest& request, OutputSchema& schema,
                             size_t expected_rows)
    : query_(query), rejects_(request.write_rejects), schema_(schema), expected_rows_(expected_rows) {}

void OutputEncoder::Add(const Batch& unsettled) {
  Batch batch = unsettled;
  for (Column& column : batch.columns) column = column.Settle();
  const Locale& locale = query_.context().locale;
  std::vector<Cells> columns(schema_.width());
  for (size_t column = 0; column < columns.size(); ++column) {
    if (schema_.source(column) == OutputSchema::kNoSource) continue;
    Cells& cells = columns[column];
    const Column& source = batch.columns[schema_.source(column)];
    const SiteScope scope(query_.site());
    cells.type = schema_.TypeFor(column, source, locale);
    cells.stored = ToStoredColumn(source, cells.type.value_or(StoredType()), locale);
  }
  BatchLosses losses(query_, batch);
  Check(batch, columns, losses);
  if (const std::optional<Batch> rest = rejects_ ? losses.Reject(findings_) : std::nullopt) {
    if (rest->rows > 0) Add(*rest);
    return;
  }
  losses.Finish(findings_);
  // A type changes only after this is set, so no encoder is ever given two.
  if (schema_.outdated()) return;
  while (encoders_.size() < columns.size()) encoders_.emplace_back(scratch_, expected_rows_);
  for (size_t column = 0; column < columns.size(); ++column) {
    if (const Cells& cells = columns[column]; cells.type) {
      encoders_[column].Add(cells.stored, *cells.type);
    } else {
      encoders_[column].AddNulls(batch.rows);
    }
  }
  rows_ += batch.rows;
}

size_t OutputEncoder::MemoryBytes() const {
  size_t bytes = 0;
  for (const ChunkEncoder& encoder : encoders_) bytes += encoder.MemoryBytes();
  return bytes;
}

RowGroup OutputEncoder::TakeRowGroup() {
  RowGroup group{.rows = static_cast<int64_t>(std::exchange(rows_, 0))};
  for (; !encoders_.empty(); encoders_.pop_front()) group.chunks.push_back(encoders_.front().Finish());
  return group;
}

void OutputEncoder::Check(const Batch& batch, const std::vector<Cells>& columns, BatchLosses& losses) const {
  std::vector<size_t> doubtful;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].stored.absent()) continue;
    const Vector& vector = columns[column].stored.vector();
    if (schema_.field(column).nullable ? !vector.errors.empty() : !vector.states.empty())
      doubtful.push_back(column);
  }
  const SiteScope scope(query_.site());
  for (size_t row = 0; !doubtful.empty() && row < batch.rows; ++row) {
    for (const size_t column : doubtful) {
      const Cells& cells = columns[column];
      const size_t index = cells.stored.Index(row);
      const CellState state = cells.stored.vector().state(index);
      if (state == CellState::kValue) continue;
      const int source = schema_.source(column);
      const auto located = [&](Error error) {
        return batch.Locate(std::move(error), row, query_.names()[source]);
      };
      if (state == CellState::kError) {
        if (HoldsNested(batch.columns[source], row))
          throw Fault{located(NestedValue(batch.columns[source].At(row).Force()))};
        const Error& error = cells.stored.vector().errors[index];
        losses.AddError(row, source, error);
        // Only an accepted error becomes null.
        if (schema_.field(column).nullable || rejects_ ||
            !query_.context().losses->Accepts({LossRule::kErrorCells, error}))
          continue;
      }
      if (!schema_.field(column).nullable) throw Fault{located(ForbiddenNull())};
    }
  }
}

// Each column has a fixed cost, so a very wide table needs more, or its groups would have a few rows each.
size_t RowGroupBytes(const Context& context, size_t columns) {
  constexpr size_t kUsualBytes = size_t{40} << 20;
  constexpr size_t kLeastPerColumn = size_t{20} << 10, kEnoughPerColumn = size_t{80} << 10;
  return std::max(
      {kUsualBytes, columns * kLeastPerColumn, std::min(columns * kEnoughPerColumn, WorkingBytes(context))});
}

size_t RowGroupRows(const Context& context, size_t columns, size_t most) {
  constexpr size_t kUsualCellBytes = 4;
  return std::min(RowGroupBytes(context, columns) / kUsualCellBytes / columns, most);
}

}  // namespace pqflow
