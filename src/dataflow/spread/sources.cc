#include "dataflow/spread/sources.h"

#include <numeric>

#include "library/files/folder_table.h"
#include "table/scan.h"
#include "value/binary.h"
#include "value/compare.h"

namespace pqflow {

SourceParts PartsOf(const Step& source) {
  if (const auto* parts = FactsOf<SourceParts>(*source.plan)) return *parts;
  const Location place = LocationOfFile(FactsOf<FilePieces>(*source.plan)->binary.AsBinary()).value();
  const FileInfo file = place.store->Stat(place.path).value_or(FileInfo());
  const Scanner& whole = source.plan->scanner();
  const auto sizes = [whole, bytes = file.size, none = source.plan->NoColumns()](const BoundsTest& /*test*/) {
    int64_t count = 0;
    for (const Pieces pieces = whole({none}); pieces();) ++count;
    return std::vector<int64_t>(count, 1 + bytes / std::max<int64_t>(count, 1));
  };
  const auto scan = [whole](size_t begin, size_t end, const ScanRequest& request,
                            const BoundsTest& /*test*/) -> Pieces {
    return [pieces = whole(request), begin, end, next = size_t{0}]() mutable -> Reader {
      for (; next < begin; ++next) pieces();
      return next++ < end ? pieces() : nullptr;
    };
  };
  return {Format("{} bytes at {}", file.size, file.modified_ticks), sizes, scan};
}

FileTable::FileTable(const Step& per_file)
    : rows(Collect(*per_file.cut->plan, per_file.cut->plan->AllColumns())) {
  uint64_t hash = 0;
  for (size_t row = 0; row < rows.rows; ++row) {
    const Value& file = files.emplace_back(StoredFileIn(rows, row));
    if (!file.IsNull()) hash = 31 * hash + HashText(file.AsBinary().Path());
  }
  state = Format("{} rows of {:x}", rows.rows, hash);
}

int64_t TotalBytes(const std::vector<WeighedSource>& sources) {
  int64_t bytes = 0;
  for (const WeighedSource& source : sources)
    bytes = std::accumulate(source.sizes.begin(), source.sizes.end(), bytes);
  return bytes;
}

std::vector<Share> ShareOut(const std::vector<WeighedSource>& sources, size_t tasks) {
  std::vector<Share> shares(1);
  int64_t left = TotalBytes(sources);  // For the last task so far, and those to come.
  int64_t taken = 0;                   // By that task.
  for (size_t number = 0; number < sources.size(); ++number) {
    const auto& [state, sizes] = sources[number];
    if (sizes.empty()) shares.back()[number] = {.state = state};
    for (size_t part = 0; part < sizes.size(); ++part) {
      const auto tasks_left = static_cast<int64_t>(tasks - shares.size() + 1);
      if (tasks_left > 1 && taken > 0 && sizes[part] > 0 && taken + sizes[part] / 2 >= left / tasks_left) {
        left -= std::exchange(taken, 0);
        shares.emplace_back();
      }
      taken += sizes[part];
      shares.back().try_emplace(number, PartRange{part, part, sizes.size(), state}).first->second.end =
          part + 1;
    }
  }
  return shares;
}

}  // namespace pqflow
