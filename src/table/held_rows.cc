#include "table/held_rows.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "column/builder.h"
#include "column/storage.h"
#include "table/chunked_scan.h"
#include "table/operators.h"
#include "table/stages.h"

namespace pqflow {
namespace {

constexpr size_t kUsualBoxedBytes = 64;
constexpr size_t kUsualErrorBytes = 400;
// Text may pin more than itself, such as a block of a CSV file. Beyond this, it is taken to be shared.
constexpr size_t kMostPinnedBytes = size_t{2} << 20;

size_t TextBytes(const Column& column) {
  if (column.storage() != Storage::kText || column.constant()) return 0;
  const Vector& cells = column.vector();
  const TextView* const texts = cells.values<TextView>();
  size_t bytes = 0;
  for (size_t index = 0; index < std::min(cells.size, column.size()); ++index) bytes += texts[index].size;
  return bytes;
}

size_t FixedBytes(const Column& column) {
  if (column.constant()) return 0;
  const Vector& cells = column.vector();
  const size_t each = cells.storage == Storage::kBoxed ? kUsualBoxedBytes : CellBytes(cells.storage);
  return column.size() * (each + (cells.states.empty() ? 0 : 1));
}

size_t ErrorBytes(const Column& column) {
  const Vector& cells = column.vector();
  if (cells.errors.empty() || !column.flat()) return 0;
  return kUsualErrorBytes * std::count(cells.states.begin(), cells.states.end(), CellState::kError);
}

}  // namespace

size_t Weigh(const Batch& batch) {
  size_t fixed = batch.columns.size() * (sizeof(Column) + sizeof(Vector));
  size_t text = 0;
  size_t pinned = 0;
  const Object* counted = nullptr;
  for (const Column& column : batch.columns) {
    if (column.absent()) continue;
    fixed += FixedBytes(column) + ErrorBytes(column);
    text += TextBytes(column);
    if (!column.flat() || column.vector().owners.empty()) continue;
    const Object* const owner = column.vector().owners[0].get();
    const auto* const buffer = dynamic_cast<const Buffer*>(owner);
    if (buffer != nullptr && std::exchange(counted, owner) != owner) pinned += buffer->size();
  }
  if (!batch.origin.lines.absent()) fixed += FixedBytes(batch.origin.lines);
  return fixed + std::max(text, std::min(pinned, kMostPinnedBytes));
}

Batch CopyRows(const Batch& batch, RowIndices rows) {
  Batch copy = batch.Take(rows);
  for (Column& column : copy.columns) {
    if (column.absent() || column.constant() || column.storage() != Storage::kText) continue;
    ColumnBuilder texts(rows.size());
    for (size_t row = 0; row < rows.size(); ++row) texts.AppendFrom(column, row);
    Value former_type = column.former_type;
    column = texts.Finish();
    column.former_type = std::move(former_type);
  }
  return copy;
}

PackedRows::PackedRows(SpillRef spill, const Batch& batch, const Groups& blocks)
    : spill_(std::move(spill)), shapes_(batch.columns.size()) {
  absl::flat_hash_map<const Vector*, size_t> seen;
  size_t row_bytes = 0;
  for (size_t at = 0; at < shapes_.size(); ++at) {
    const Column& column = batch.columns[at];
    shapes_[at].former_type = column.former_type;
    if (column.absent() || batch.rows == 0) continue;
    if (column.constant()) {
      shapes_[at].constant = column;
    } else if (column.flat() && !seen.emplace(&column.vector(), at).second) {
      shapes_[at].same_as = seen[&column.vector()];
    } else {
      shapes_[at].storage = column.storage();
      const size_t states = column.vector().states.empty() ? 0 : 1;
      row_bytes += states + (column.storage() == Storage::kText ? TextBytes(column) / batch.rows + 2 : 8);
    }
  }
  ByteWriter out(row_bytes * blocks.rows.size() + (4 + shapes_.size()) * blocks.size() + 4096);
  std::vector<RowIndex> indices;
  marks.reserve(blocks.size() + 1);
  for (size_t block = 0; block < blocks.size(); ++block) {
    marks.push_back({out.size(), blocks.offsets[block]});
    const RowIndices rows = blocks[block];
    if (rows.empty()) continue;
    out.Put(static_cast<RowIndex>(rows.size()));
    for (size_t at = 0; at < shapes_.size(); ++at) {
      if (!shapes_[at].storage) continue;
      const Column& column = batch.columns[at];
      indices.resize(column.flat() ? 0 : rows.size());
      for (size_t row = 0; row < indices.size(); ++row) indices[row] = column.Index(rows[row]);
      WriteCells(column.vector(), column.flat() ? rows : indices, out, kept_);
    }
  }
  marks.push_back({out.size(), blocks.offsets.back()});
  if (std::optional<MemoryLease> lease = spill_->Admit(out.size())) {
    lease_ = std::move(*lease);
    bytes_ = std::move(out).Finish();
  } else {
    offset_ = spill_->Write(out.view());
  }
}

Batch PackedRows::Read(Mark begin, Mark end) const {
  Batch batch{end.row - begin.row, std::vector<Column>(shapes_.size())};
  if (batch.rows == 0) return batch;
  Ref<const Buffer> buffer = bytes_;
  if (!buffer) {
    auto loaded = Make<Buffer>(end.byte - begin.byte);
    spill_->Read(offset_ + begin.byte, loaded->data(), loaded->size());
    buffer = std::move(loaded);
  }
  std::vector<Ref<Vector>> vectors;
  for (size_t at = 0; at < shapes_.size(); ++at) {
    const Shape& shape = shapes_[at];
    Column& column = batch.columns[at];
    if (shape.storage) {
      column = vectors.emplace_back(Make<Vector>(*shape.storage, batch.rows));
      if (shape.storage == Storage::kText) vectors.back()->owners.emplace_back(buffer);
    } else {
      column = shape.same_as < at ? batch.columns[shape.same_as] : shape.constant.Slice(0, batch.rows);
    }
    column.former_type = shape.former_type;
  }
  const char* bytes = buffer->data() + (bytes_ ? begin.byte : 0);
  for (size_t row = 0; row < batch.rows;) {
    const auto count = TakeBytes<RowIndex>(bytes);
    for (const Ref<Vector>& vector : vectors) ReadCells(bytes, kept_, *vector, row, count);
    row += count;
  }
  return batch;
}

HeldBatch::HeldBatch(const SpillRef& spill, Batch batch) : batch_(std::move(batch)) {
  if (std::optional<MemoryLease> lease = spill->Admit(Weigh(batch_))) {
    lease_ = std::move(*lease);
    return;
  }
  batch_.columns.push_back(std::exchange(batch_.origin.lines, {}));
  const Groups whole{{0, static_cast<RowIndex>(batch_.rows)}, RowRange(0, batch_.rows)};
  packed_ = std::make_unique<PackedRows>(spill, batch_, whole);
  batch_.columns = std::vector<Column>();
}

std::optional<HeldBatch> HeldBatch::IfRoom(Context& context, const Batch& batch) {
  MemoryLease lease(context, MemoryLease::Share::kOptional);
  if (!lease.Grow(Weigh(batch))) return std::nullopt;
  return HeldBatch(batch, std::move(lease));
}

Batch HeldBatch::Read() const {
  if (!packed_) return batch_;
  Batch batch = packed_->ReadBlocks(0, 1);
  batch.origin = batch_.origin;
  batch.origin.lines = std::move(batch.columns.back());
  batch.columns.pop_back();
  return batch;
}

HeldBatches Hold(const SpillRef& spill, std::vector<Batch> batches) {
  auto held = std::make_shared<std::vector<HeldBatch>>();
  for (Batch& batch : batches) held->emplace_back(spill, std::move(batch));
  return held;
}

Reader ReadHeld(HeldBatches batches) {
  return [batches = std::move(batches), next = size_t{0}]() mutable -> std::optional<Batch> {
    if (next == batches->size()) return std::nullopt;
    return (*batches)[next++].Read();
  };
}

PlanRef BufferRows(const Plan& input, Value type) {
  Context& context = input.context();
  const auto spill = std::make_shared<Spill>(context);
  const auto chunks = std::make_shared<std::vector<HeldBatches>>();
  ScanChunks(input, input.AllColumns(), [&](std::vector<Batch> batches) {
    return [&chunks, held = Hold(spill, std::move(batches))] { chunks->push_back(held); };
  });
  std::vector<Batch> parts;
  for (const HeldBatches& chunk : *chunks) {
    for (const HeldBatch& batch : *chunk) {
      if (!batch.packed()) {
        parts.push_back(batch.Read());
        continue;
      }
      return MakePlan(context, "Rows on disk", std::move(type), {}, [chunks](const ScanRequest& /*request*/) {
        return PiecesByIndex(chunks->size(), [chunks](size_t index) { return ReadHeld((*chunks)[index]); });
      });
    }
  }
  const PlanRef rows =
      FromBatch(context, type, ConcatenateInParallel(context, std::move(parts), input.width()));
  chunks->clear();
  std::optional<MemoryLease> lease = spill->Admit(Weigh(*rows->buffered));
  const auto plan = Make<Plan>(context, rows->label(), std::move(type), std::vector<PlanRef>(),
                               [rows, lease = std::make_shared<decltype(lease)>(std::move(lease))](
                                   const ScanRequest& request) { return rows->Scan(request); });
  plan->buffered = rows->buffered;
  return plan;
}

}  // namespace pqflow
