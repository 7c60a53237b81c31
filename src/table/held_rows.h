// table/held_rows.h: rows that a step keeps for later, within the run's memory. Any thread may read them.
#pragma once

#include <memory>
#include <vector>

#include "column/cell_bytes.h"
#include "column/grouping.h"
#include "table/plan.h"
#include "table/spill.h"

namespace pqflow {

// About how many bytes a batch keeps alive.
size_t Weigh(const Batch& batch);
// As Take, but it keeps none of the other rows' text alive.
Batch CopyRows(const Batch& batch, RowIndices rows);

// Rows as bytes, in blocks that can be read apart. Only cells that have no such form (column/cell_bytes.h)
// always stay in memory.
class PackedRows {
 public:
  // The start of a block.
  struct Mark {
    size_t byte = 0;
    size_t row = 0;
  };

  PackedRows() = default;
  // A block for each of `blocks`, with the rows that it lists. The batch's origin is left out.
  PackedRows(SpillRef spill, const Batch& batch, const Groups& blocks);

  Batch Read(Mark begin, Mark end) const;
  Batch ReadBlocks(size_t begin, size_t end) const { return Read(marks[begin], marks[end]); }
  size_t blocks() const { return marks.size() - 1; }

  std::vector<Mark> marks;  // One more than there are blocks. Read does not need them.

 private:
  struct Shape {
    std::optional<Storage> storage;  // If the column is among the bytes.
    size_t same_as = SIZE_MAX;       // Else an earlier column,
    Column constant;                 // or this, which may be absent.
    Value former_type;
  };

  SpillRef spill_;
  std::vector<Shape> shapes_;
  Unpacked kept_;
  Ref<const Buffer> bytes_;  // Null if they are in the file.
  size_t offset_ = 0;
  MemoryLease lease_;
};

// A batch with its origin: as it is while the budget lasts, and else packed.
class HeldBatch {
 public:
  HeldBatch(const SpillRef& spill, Batch batch);
  // For rows that could be computed again: nothing if the budget has no room.
  static std::optional<HeldBatch> IfRoom(Context& context, const Batch& batch);

  size_t rows() const { return batch_.rows; }
  bool packed() const { return packed_ != nullptr; }
  Batch Read() const;

 private:
  HeldBatch(Batch batch, MemoryLease lease) : batch_(std::move(batch)), lease_(std::move(lease)) {}

  Batch batch_;
  std::unique_ptr<PackedRows> packed_;
  MemoryLease lease_;
};

using HeldBatches = std::shared_ptr<const std::vector<HeldBatch>>;
HeldBatches Hold(const SpillRef& spill, std::vector<Batch> batches);
Reader ReadHeld(HeldBatches batches);

// Reads every row now, as Table.Buffer does.
PlanRef BufferRows(const Plan& input, Value type);

}  // namespace pqflow
