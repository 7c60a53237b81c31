#include "dataflow/spread/sort_shuffle.h"

#include <numeric>

#include "table/held_rows.h"
#include "table/stages.h"

namespace pqflow {
namespace {

constexpr size_t kSamplesPerChunk = 32;

Batch CellsOf(const std::vector<SortKey>& keys, size_t rows) {
  Batch cells{rows};
  for (const SortKey& key : keys) cells.columns.push_back(key.cells.Settle());
  return cells;
}

}  // namespace

KeySamples SampleKeys(const Plan& rows, const RowOrder& order) {
  KeySamples samples;
  ForEachChunk(rows, WithColumns(rows.NoColumns(), order.reads), [&](const Batch& chunk) {
    std::vector<SortKey> keys = order.keys(chunk);
    AddTraits(samples.traits, TraitsOfKeys(keys));
    if (!HaveOneOrder(samples.traits)) return;
    samples.descending.clear();
    for (const SortKey& key : keys) samples.descending.push_back(key.descending);
    std::vector<RowIndex> chosen(std::min(kSamplesPerChunk, chunk.rows));
    for (size_t at = 0; at < chosen.size(); ++at)
      chosen[at] = (2 * at + 1) * chunk.rows / (2 * chosen.size());
    samples.keys.push_back(CopyRows(CellsOf(keys, chunk.rows), chosen));
    samples.weights.push_back(static_cast<double>(chunk.rows) / static_cast<double>(chosen.size()));
  });
  return samples;
}

std::optional<RangeStarts> ChooseRanges(const std::vector<KeySamples>& of_tasks, size_t ranges) {
  KeySamples all;  // With a weight per sample.
  std::vector<size_t> tasks;
  for (size_t task = 0; task < of_tasks.size(); ++task) {
    const KeySamples& samples = of_tasks[task];
    AddTraits(all.traits, samples.traits);
    for (size_t at = 0; at < samples.keys.size(); ++at) {
      all.descending = samples.descending;
      all.keys.push_back(samples.keys[at]);
      all.weights.resize(all.weights.size() + samples.keys[at].rows, samples.weights[at]);
      tasks.resize(all.weights.size(), task);
    }
  }
  if (!HaveOneOrder(all.traits)) return std::nullopt;
  const Batch cells = Concatenate(all.keys, all.descending.size());
  std::vector<SortKey> keys;
  for (size_t key = 0; key < all.descending.size(); ++key)
    keys.push_back({cells.columns[key], all.descending[key]});

  const double rows_per_range =
      std::reduce(all.weights.begin(), all.weights.end()) / static_cast<double>(ranges);
  RangeStarts starts;
  std::vector<RowIndex> chosen;
  double passed = 0;
  for (const RowIndex sample : SortRows(keys, cells.rows).rows) {
    if (chosen.size() + 1 < ranges && passed >= rows_per_range * static_cast<double>(chosen.size() + 1)) {
      chosen.push_back(sample);
      starts.tasks.push_back(tasks[sample]);
    }
    passed += all.weights[sample];
  }
  starts.keys = cells.Take(chosen);
  return starts;
}

void SendToRanges(const Plan& rows, const ColumnMask& columns, const RowOrder& order,
                  const RangeStarts& starts, size_t task, Blocks& sent) {
  // A stable sort puts the rows after the equal starts of this and earlier tasks, and before the others.
  std::vector<RowIndex> earlier, later;
  for (RowIndex start = 0; start < starts.tasks.size(); ++start)
    (starts.tasks[start] <= task ? earlier : later).push_back(start);
  const Batch before = starts.keys.Take(earlier), after = starts.keys.Take(later);
  ForEachChunk(rows, columns, [&](const Batch& chunk) {
    std::vector<SortKey> keys = order.keys(chunk);
    const Batch cells = Concatenate(std::array{before, CellsOf(keys, chunk.rows), after}, keys.size());
    for (size_t key = 0; key < keys.size(); ++key) keys[key].cells = cells.columns[key];
    std::vector<RowIndex> homes(chunk.rows);
    RowIndex range = 0;
    for (const RowIndex row : SortRows(keys, cells.rows).rows) {
      if (row < before.rows || row >= before.rows + chunk.rows) {
        ++range;
      } else {
        homes[row - before.rows] = range;
      }
    }
    sent.Deal(chunk, homes, starts.tasks.size() + 1);
  });
}

}  // namespace pqflow
