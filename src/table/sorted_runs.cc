#include "table/sorted_runs.h"

#include <algorithm>
#include <memory>

#include "column/list_cells.h"
#include "table/chunked_scan.h"
#include "table/held_rows.h"
#include "table/stages.h"

namespace pqflow {
namespace {

// What a key's cells have shown, as bits.
enum KeyTrait : uint8_t {
  kUnordered = 1,  // An error, or a value with no order.
  kDouble = 2,
  // An exact number that a double cannot tell from its neighbours. Beside doubles, these have no one order.
  kLongNumber = 4,
};

bool IsLong(__int128 digits) {
  constexpr int64_t kAlwaysDistinctAsDouble = 1'000'000'000'000'000;
  return digits <= -kAlwaysDistinctAsDouble || digits >= kAlwaysDistinctAsDouble;
}

unsigned TraitsOf(const Value& value) {
  if (value.kind() > Kind::kText) return kUnordered;
  if (!value.Is(Kind::kNumber)) return 0;
  if (value.number_form() == NumberForm::kDouble) return kDouble;
  const bool is_integer = value.number_form() == NumberForm::kInteger;
  return IsLong(is_integer ? value.integer() : value.decimal().mantissa) ? kLongNumber : 0;
}

unsigned TraitsOf(const Column& settled) {
  if (settled.FirstError() < settled.size()) return kUnordered;
  const Vector& cells = settled.vector();
  if (cells.storage == Storage::kDouble) return kDouble;
  if (cells.storage == Storage::kInteger) {
    const int64_t* const numbers = cells.values<int64_t>();
    return std::any_of(numbers, numbers + cells.size, IsLong) ? kLongNumber : 0;
  }
  unsigned traits = 0;
  for (const Lazy& cell : cells.cells) traits |= TraitsOf(cell.value());
  return traits;
}

bool HasOneOrder(unsigned traits) { return (traits & kUnordered) == 0 && traits != (kDouble | kLongNumber); }

// A chunk: sorted and packed with its keys after its columns, or else as it came.
struct SortedRun {
  Batch unsorted;
  PackedRows packed;
  Batch first_keys;  // Of each block.
  size_t bytes = 0;  // When it is read back.
  std::vector<bool> descending;
  KeyTraits traits;  // Empty if its keys were not looked at.

  bool sorted() const { return !packed.marks.empty(); }
};

size_t BlockRows(const Context& context) { return std::max<size_t>(2, context.settings.batch_rows / 64); }

SortedRun MakeRun(const SpillRef& spill, Batch rows, const RowOrder& order) {
  SortedRun run;
  std::vector<SortKey> keys = order.keys(rows);
  Batch key_cells{rows.rows};
  run.traits = TraitsOfKeys(keys);
  for (const SortKey& key : keys) {
    run.descending.push_back(key.descending);
    key_cells.columns.push_back(key.cells);
  }
  if (!HaveOneOrder(run.traits)) {
    run.unsorted = std::move(rows);
    return run;
  }
  Groups blocks{.rows = SortRows(keys, rows.rows).rows};
  std::vector<RowIndex> firsts;
  for (size_t at = 0; at < rows.rows; at += BlockRows(spill->context())) {
    blocks.offsets.push_back(at);
    firsts.push_back(blocks.rows[at]);
  }
  blocks.offsets.push_back(rows.rows);
  run.first_keys = CopyRows(key_cells, firsts);
  rows.columns.insert(rows.columns.end(), key_cells.columns.begin(), key_cells.columns.end());
  run.packed = PackedRows(spill, rows, blocks);
  const auto present = std::ranges::count(rows.columns, false, &Column::absent);
  run.bytes = run.packed.marks.back().byte + rows.rows * present * sizeof(TextView);
  return run;
}

bool MayMerge(const std::vector<SortedRun>& runs) {
  KeyTraits all;
  for (const SortedRun& run : runs) AddTraits(all, run.traits);
  return HaveOneOrder(all);
}

class Merge : public std::enable_shared_from_this<Merge> {
 public:
  Merge(const Context& context, std::vector<SortedRun> runs, ColumnMask columns)
      : runs_(std::move(runs)),
        columns_(std::move(columns)),
        batch_rows_(context.settings.batch_rows),
        passed_(runs_.size()) {
    std::vector<Batch> first_keys;
    std::vector<RowIndex> run_of;
    size_t bytes = 0;
    for (size_t run = 0; run < runs_.size(); ++run) {
      run_of.insert(run_of.end(), runs_[run].packed.blocks(), run);
      first_keys.push_back(std::move(runs_[run].first_keys));
      bytes += runs_[run].bytes;
    }
    const Batch keys = Concatenate(std::exchange(first_keys, {}), runs_[0].descending.size());
    block_runs_ = Order(keys.columns, keys.rows);
    for (RowIndex& block : block_runs_) block = run_of[block];
    // Each piece also reads a block per run that it may not need, so it should have several times as many.
    const size_t wanted = std::max(ChunkRows(context) / 2 / BlockRows(context), 8 * runs_.size());
    const size_t most = 3 * WorkingBytes(context) / 2 / (1 + bytes / block_runs_.size());
    piece_blocks_ = std::min(wanted, std::max(most, runs_.size()));
  }

  // One thread at a time calls it.
  Reader NextPiece() {
    if (next_block_ == block_runs_.size()) return nullptr;
    Bounds bounds{.before = passed_, .first_run = block_runs_[next_block_]};
    const size_t end = std::min(block_runs_.size(), next_block_ + piece_blocks_);
    while (next_block_ < end) ++passed_[block_runs_[next_block_++]];
    bounds.through = passed_;
    if (end < block_runs_.size()) ++bounds.through[bounds.next_run = block_runs_[end]];
    return [self = shared_from_this(), bounds = std::move(bounds), piece = std::optional<Piece>()]() mutable {
      if (!piece) piece = self->Load(bounds);
      const size_t count = std::min(self->batch_rows_, piece->end - piece->begin);
      const RowIndices rows =
          RowIndices(piece->order).subspan(std::exchange(piece->begin, piece->begin + count), count);
      return count == 0 ? std::nullopt : std::optional(piece->rows.Take(rows));
    };
  }

 private:
  // A piece runs from the first row of one block up to the first row of another.
  struct Bounds {
    std::vector<RowIndex> before;   // By run: how many of its blocks start before the piece.
    std::vector<RowIndex> through;  // And how many start no later than the next piece.
    RowIndex first_run = 0;
    RowIndex next_run = kNoRow;
  };
  struct Piece {
    Batch rows;
    std::vector<RowIndex> order;
    size_t begin = 0;  // In `order`.
    size_t end = 0;
  };

  std::vector<RowIndex> Order(std::span<const Column> cells, size_t rows) const {
    std::vector<SortKey> keys;
    for (size_t key = 0; key < cells.size(); ++key) keys.push_back({cells[key], runs_[0].descending[key]});
    return SortRows(keys, rows).rows;
  }

  Piece Load(const Bounds& bounds) const {
    const size_t width = columns_.size();
    std::vector<Batch> parts;
    size_t rows = 0;
    RowIndex first_row = 0;
    RowIndex next_row = kNoRow;
    for (size_t run = 0; run < runs_.size(); ++run) {
      const PackedRows& packed = runs_[run].packed;
      const size_t begin = bounds.before[run] - (bounds.before[run] == 0 || run == bounds.first_run ? 0 : 1);
      const size_t end = bounds.through[run];
      if (begin == end) continue;
      if (run == bounds.first_run) first_row = rows;
      if (run == bounds.next_run) next_row = rows + packed.marks[end - 1].row - packed.marks[begin].row;
      Batch& part = parts.emplace_back(packed.ReadBlocks(begin, end));
      for (size_t column = 0; column < width; ++column) {
        if (!columns_[column]) part.columns[column] = {};
      }
      rows += part.rows;
    }
    Piece piece{Concatenate(std::exchange(parts, {}), width + runs_[0].descending.size())};
    piece.order = Order(std::span(piece.rows.columns).subspan(width), rows);
    piece.rows.columns.resize(width);
    piece.begin = std::ranges::find(piece.order, first_row) - piece.order.begin();
    piece.end = std::ranges::find(piece.order, next_row) - piece.order.begin();
    return piece;
  }

  std::vector<SortedRun> runs_;
  ColumnMask columns_;
  size_t batch_rows_;
  std::vector<RowIndex> block_runs_;  // The run of each block, in the order of the blocks' first rows.
  size_t piece_blocks_ = 0;
  size_t next_block_ = 0;
  std::vector<RowIndex> passed_;  // By run: its blocks before `next_block_`.
};

}  // namespace

KeyTraits TraitsOfKeys(std::vector<SortKey>& keys) {
  KeyTraits traits;
  for (SortKey& key : keys) {
    // A later key may never be needed, so its costly cells must wait.
    const bool usable = !key.compare && (traits.empty() || !HasPending(key.cells));
    if (usable) key.cells = key.cells.Settle();
    traits.push_back(usable ? TraitsOf(key.cells) : unsigned{kUnordered});
  }
  return traits;
}

void AddTraits(KeyTraits& all, const KeyTraits& more) {
  all.resize(std::max(all.size(), more.size()));
  for (size_t key = 0; key < more.size(); ++key) all[key] |= more[key];
}

bool HaveOneOrder(const KeyTraits& traits) { return std::ranges::all_of(traits, HasOneOrder); }

std::variant<Pieces, Batch> SortInRuns(const Plan& input, const ColumnMask& columns, const RowOrder& order) {
  Context& context = input.context();
  const auto spill = std::make_shared<Spill>(context);
  const size_t few_rows = std::max<size_t>(2, context.settings.batch_rows);
  std::vector<SortedRun> runs;
  size_t all_rows = 0;
  ScanChunks(input, WithColumns(columns, order.reads), [&](std::vector<Batch> batches) {
    Batch rows = Concatenate(std::exchange(batches, {}), input.width());
    const size_t count = rows.rows;
    const bool few = count <= few_rows && Weigh(rows) <= WorkingBytes(context) / 4;
    auto run = std::make_shared<SortedRun>(few || count == 1 ? SortedRun{std::move(rows)}
                                                             : MakeRun(spill, std::move(rows), order));
    return [&, count, run = std::move(run)] {
      all_rows += count;
      runs.push_back(std::move(*run));
    };
  });
  if (all_rows > few_rows && MayMerge(runs)) {
    ForEachInParallel(context, runs.size(), [&](size_t run) {
      if (!runs[run].sorted()) runs[run] = MakeRun(spill, std::move(runs[run].unsorted), order);
    });
    if (MayMerge(runs)) {
      return
          [merge = std::make_shared<Merge>(context, std::move(runs), columns)] { return merge->NextPiece(); };
    }
  }
  std::vector<Batch> parts;
  for (SortedRun& run : runs) {
    Batch& part = parts.emplace_back(run.sorted() ? run.packed.ReadBlocks(0, run.packed.blocks())
                                                  : std::move(run.unsorted));
    part.columns.resize(input.width());
    run = {};
  }
  return ConcatenateInParallel(context, std::move(parts), input.width());
}

}  // namespace pqflow
