#include "dataflow/spread/blocks.h"

#include <algorithm>

#include "dataflow/spread/wire.h"
#include "table/chunked_scan.h"
#include "table/held_rows.h"
#include "table/scan.h"
#include "table/scheduler.h"
#include "table/stages.h"

namespace pqflow {

void Blocks::Send(size_t partition, const std::vector<Batch>& batches) {
  Packer packer(sites_, Packer::Purpose::kRows);
  packer.Put(batches);
  Receive({partition, blocks_.size()}, packer.view());
  for (const Batch& batch : batches) blocks_.back().size.rows += batch.rows;
}

void Blocks::Deal(const Batch& rows, RowIndices homes, size_t partitions) {
  const Groups hands = GroupRows(homes, partitions);
  for (size_t partition = 0; partition < partitions; ++partition) {
    if (!hands[partition].empty()) Send(partition, {Batch{rows.rows, rows.columns}.Take(hands[partition])});
  }
}

void Blocks::Readdress(const std::vector<size_t>& partitions) {
  for (size_t index = 0; index < size(); ++index) blocks_[index].label.peer = partitions[index];
}

void Blocks::Receive(Label label, std::string_view bytes) {
  Block& block = blocks_.emplace_back(label, Size{bytes.size()});
  if (std::optional<MemoryLease> lease = spill_.Admit(bytes.size())) {
    block.lease = std::move(*lease);
    block.bytes = Make<Buffer>(bytes);
  } else {
    block.offset = spill_.Write(bytes);
  }
}

std::vector<Blocks::Size> Blocks::sizes() const {
  return blocks_ | std::views::transform(&Block::size) | std::ranges::to<std::vector>();
}

Ref<const Buffer> Blocks::Bytes(size_t index) const {
  const Block& block = blocks_[index];
  if (block.bytes) return block.bytes;
  const auto loaded = Make<Buffer>(block.size.bytes);
  spill_.Read(block.offset, loaded->data(), loaded->size());
  return loaded;
}

PlanRef Blocks::AsTable(size_t width) {
  std::ranges::sort(blocks_, {}, &Block::label);
  std::vector<std::string> names(width);
  for (size_t column = 0; column < width; ++column) names[column] = std::to_string(column);
  Context& context = spill_.context();
  return MakePlan(context, "Rows from other tasks", TableType(MakeNames(std::move(names))), {},
                  [this, &context](const ScanRequest& /*request*/) {
                    return PiecesByIndex(size(), [this, &context](size_t index) {
                      return ReadBatches(context,
                                         Unpacker(sites_, Bytes(index), &context).Take<std::vector<Batch>>());
                    });
                  });
}

Reader ReadBatches(const Context& context, std::vector<Batch> batches) {
  Reader whole = [batches = std::move(batches), next = size_t{0}]() mutable {
    return next < batches.size() ? std::optional(std::move(batches[next++])) : std::nullopt;
  };
  return FlatMap(std::move(whole), [&context](Batch batch) { return ReadBatch(context, std::move(batch)); });
}

void ForEachBatch(const Plan& table, const ScanRequest& request, const std::function<void(Batch)>& take) {
  RunPieces(table.context(), table.Scan(request), {}, [&](Run& run) {
    while (std::optional<Batch> batch = run.Next())
      run.InOrder([&take, rows = KeepOnly(std::move(*batch), request.columns)] { take(rows); });
  });
}

void ForEachFew(const Plan& table, const ScanRequest& request, size_t most_bytes,
                const std::function<void(std::vector<Batch>)>& take) {
  std::vector<Batch> held;
  size_t rows = 0, bytes = 0;
  const auto hand_on = [&] {
    rows = bytes = 0;
    if (!held.empty()) take(std::exchange(held, {}));
  };
  try {
    ForEachBatch(table, request, [&](Batch batch) {
      rows += batch.rows;
      bytes += Weigh(held.emplace_back(std::move(batch)));
      if (rows >= ChunkRows(table.context()) || bytes >= most_bytes) hand_on();
    });
  } catch (const Error&) {
    hand_on();
    throw;
  }
  hand_on();
}

void ForEachChunk(const Plan& table, const ColumnMask& columns, const std::function<void(Batch)>& take) {
  ForEachFew(table, {columns}, WorkingBytes(table.context()), [&](std::vector<Batch> batches) {
    Batch chunk = Concatenate(std::exchange(batches, {}), table.width());
    chunk.origin = {};
    take(std::move(chunk));
  });
}

}  // namespace pqflow
