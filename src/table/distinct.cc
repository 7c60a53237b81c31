// The first row with each key: as the rows come, in memory, or in partitions.
#include <algorithm>
#include <memory>

#include "table/chunked_scan.h"
#include "table/partitions.h"
#include "table/scan.h"
#include "table/stages.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

Reader ReadSeriallyDistinct(const Plan& input, const ScanRequest& request, const RowKey& key) {
  return TransformUntilFailure(
      ReadSerially(input, {WithColumns(request.columns, key.reads), request.expected_rows}),
      [key, columns = request.columns, seen = std::make_shared<KeyTable>(key.width)](Batch batch) {
        const KeyIds found = seen->Add(key(batch), batch.rows);
        return Partial{KeepOnly(std::move(batch), columns).Take(found.first_rows), found.failure};
      });
}

Pieces DistinctInMemory(const Plan& input, const ColumnMask& columns, const RowKey& key) {
  struct Kept {
    Batch rows;
    std::vector<RowIndex> firsts;  // Empty for all.
  };
  const auto footprint = std::make_shared<Footprint>(input.context());
  KeyTable seen(key.width);
  std::vector<Kept> kept;
  size_t bytes = 0;
  Error failure;
  try {
    VisitKeys(input, {input.NoColumns(), columns}, key, seen, [&](KeyedBatch& keyed) {
      if (keyed.firsts.empty()) return;
      if (keyed.firsts.size() < keyed.candidates.rows / 4) {
        kept.push_back({CopyRows(keyed.candidates, keyed.firsts)});
      } else if (keyed.firsts.size() < keyed.candidates.rows) {
        kept.push_back({std::move(keyed.candidates), std::move(keyed.firsts)});
      } else {
        kept.push_back({std::move(keyed.candidates)});
      }
      bytes += Weigh(kept.back().rows);
      footprint->Require(bytes + seen.bytes() * 3 / 2);
    });
  } catch (const Error& error) {
    failure = error;
  }
  const size_t count = kept.size();
  const auto take = [kept = std::make_shared<std::vector<Kept>>(std::move(kept)), footprint](
                        size_t index, size_t /*count*/) {
    const Kept part = std::move((*kept)[index]);
    return part.firsts.empty() ? part.rows : part.rows.Take(part.firsts);
  };
  return ThenFail(PiecesOfRanges(count, 1, take), failure);
}

// Only keys go to the partitions, and only row numbers come back.
Pieces DistinctInPartitions(const Plan& input, const ColumnMask& columns, const RowKey& key) {
  const auto spill = std::make_shared<Spill>(input.context());
  const Partitions partitions(spill, input, key, {.dealt = input.NoColumns(), .held = columns});
  std::vector<PackedRows> firsts(partitions.size());
  ForEachInParallel(input.context(), partitions.size(), [&](size_t partition) {
    const Crosscut cut = partitions.Read(partition);
    KeyIds found = KeyTable(key.width).Add(partitions.KeysOf(cut.rows), cut.rows.rows);
    firsts[partition] = PackedRows(spill, {cut.rows.rows, {cut.rows.columns.back()}},
                                   cut.BlocksOf(std::move(found.first_rows)));
  });
  auto open = [held = partitions.held(), firsts = std::make_shared<std::vector<PackedRows>>(
                                             std::move(firsts))](size_t chunk) -> Reader {
    return [numbers = ReadAcrossInOrder(*firsts, chunk, 1), next = ReadHeld(held[chunk]), start = int64_t{0},
            at = size_t{0}]() mutable -> std::optional<Batch> {
      std::optional<Batch> batch = at < numbers.rows ? next() : std::nullopt;
      if (!batch) return batch;
      const int64_t* const number = numbers.columns[0].vector().values<int64_t>();
      const int64_t first = std::exchange(start, start + static_cast<int64_t>(batch->rows));
      std::vector<RowIndex> rows;
      for (; at < numbers.rows && number[at] < start; ++at) rows.push_back(number[at] - first);
      return rows.size() == batch->rows ? *batch : batch->Take(rows);
    };
  };
  return ThenFail(PiecesByIndex(partitions.chunks(), std::move(open)), partitions.failure());
}

}  // namespace

PlanRef Distinct(const PlanRef& input, std::string label, Value type, RowKey key) {
  auto scanner = [input, key](const ScanRequest& request) {
    const bool small = input->buffered && input->buffered->rows <= input->context().settings.batch_rows;
    if (small || request.expected_rows != SIZE_MAX)
      return OnePiece(ReadSeriallyDistinct(*input, request, key));
    return DeferPieces([input, key, columns = request.columns] {
      try {
        return DistinctInMemory(*input, columns, key);
      } catch (const OverBudget&) {
        return DistinctInPartitions(*input, columns, key);
      }
    });
  };
  return MakePlan(input->context(), std::move(label), std::move(type), {input},
                  DescribedScanner{std::move(key), std::move(scanner)});
}

bool AreDistinct(const Plan& input, const RowKey& key) {
  KeyTable seen(key.width);
  const Reader next = ReadSerially(input, {WithColumns(input.NoColumns(), key.reads)});
  while (const std::optional<Batch> batch = next()) {
    const KeyIds found = seen.Add(key(*batch), batch->rows);
    if (found.first_rows.size() < found.ids.size()) return false;
    if (found.failure) throw Error(found.failure);
  }
  return true;
}

}  // namespace pqflow
