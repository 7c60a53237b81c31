// dataflow/spread/blocks.h: the rows that one task sends to others, or receives from them.
#pragma once

#include <compare>
#include <vector>

#include "dataflow/spread/sites.h"
#include "table/plan.h"
#include "table/spill.h"

namespace pqflow {

// In memory while the budget lasts, and then in a file. One thread at a time may add to it.
class Blocks {
 public:
  struct Label {
    size_t peer = 0;    // The partition that it goes to, or the task that it came from.
    size_t number = 0;  // Among all that its sender sent.

    auto operator<=>(const Label&) const = default;
  };
  struct Size {
    size_t bytes = 0;
    size_t rows = 0;  // Of one that was sent from here.
  };

  Blocks(Context& context, Sites& sites) : spill_(context), sites_(sites) {}

  void Send(size_t partition, const std::vector<Batch>& batches);
  // Each row goes to the partition that `homes` gives it.
  void Deal(const Batch& rows, RowIndices homes, size_t partitions);
  // Gives each block that was sent another partition.
  void Readdress(const std::vector<size_t>& partitions);
  void Receive(Label label, std::string_view bytes);

  size_t size() const { return blocks_.size(); }
  const Label& label(size_t index) const { return blocks_[index].label; }
  std::vector<Size> sizes() const;
  Ref<const Buffer> Bytes(size_t index) const;
  // The rows in the order of their labels, in a table of that many columns. Nothing may be added afterwards.
  PlanRef AsTable(size_t width);

 private:
  struct Block {
    Label label;
    Size size;
    Ref<const Buffer> bytes;  // Null if they are in the file.
    size_t offset = 0;
    MemoryLease lease;
  };

  Spill spill_;
  Sites& sites_;
  std::vector<Block> blocks_;
};

// In slices of the context's batch size.
Reader ReadBatches(const Context& context, std::vector<Batch> batches);

// These call `take` for one after another, in the table's order, and throw the table's error after the rows
// before it.
void ForEachBatch(const Plan& table, const ScanRequest& request, const std::function<void(Batch)>& take);
void ForEachFew(const Plan& table, const ScanRequest& request, size_t most_bytes,
                const std::function<void(std::vector<Batch>)>& take);
// Many rows at once, without their origin.
void ForEachChunk(const Plan& table, const ColumnMask& columns, const std::function<void(Batch)>& take);

}  // namespace pqflow
