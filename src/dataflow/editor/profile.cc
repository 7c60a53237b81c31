#include "dataflow/editor/profile.h"

#include <algorithm>
#include <cmath>

namespace pqflow::editor {
namespace {

constexpr size_t kMostListed = 1000;
constexpr double kMostBins = 40;

bool HasMagnitude(Kind kind) { return kind >= Kind::kNumber && kind <= Kind::kDuration; }

// Time is in days, so that a bin of dates holds whole days.
double Magnitude(const Value& value) {
  if (value.Is(Kind::kNumber)) return value.AsNumber();
  const int64_t ticks = value.Is(Kind::kDuration) ? value.AsDuration().ticks : value.AsMoment().ticks;
  return static_cast<double>(ticks) / kTicksPerDay;
}

}  // namespace

void Profiler::Add(const Column& settled) {
  const Vector& cells = settled.vector();
  std::vector<RowIndex> scalars;
  scalars.reserve(settled.size());
  for (RowIndex row = 0; row < settled.size(); ++row) {
    const size_t index = settled.Index(row);
    Kind kind = Kind::kText;
    if (cells.storage == Storage::kText && cells.state(index) == CellState::kValue) {
      if (cells.values<TextView>()[index].view().empty()) kind = Kind::kNull;  // At would copy the text.
    } else if (const Lazy cell = cells.At(index); cell.is_error()) {
      ++profile_.errors;
      continue;
    } else {
      const Value& value = cell.value();
      kind = value.Is(Kind::kText) && value.AsText().view().empty() ? Kind::kNull : value.kind();
      if (HasMagnitude(kind)) Measure(value);
    }
    ++kinds_[static_cast<size_t>(kind)];
    if (kind <= Kind::kText) scalars.push_back(row);
  }
  if (!scalars.empty()) Count(scalars.size() == settled.size() ? settled : settled.Take(scalars));
}

// The bins double in width as the range grows, so one pass is enough.
void Profiler::Measure(const Value& value) {
  const double magnitude = Magnitude(value);
  if (!std::isfinite(magnitude)) return;
  if (bins_.empty() || magnitude < least_)
    std::tie(least_, profile_.least) = std::pair(magnitude, value.Plain());
  if (bins_.empty() || magnitude > greatest_)
    std::tie(greatest_, profile_.greatest) = std::pair(magnitude, value.Plain());
  // An overflow gives no number, and widens them too.
  while (!(greatest_ / bin_width_ - least_ / bin_width_ < kMostBins)) {
    bin_width_ *= 2;
    for (const auto& [bin, count] : std::exchange(bins_, {})) bins_[std::floor(bin / 2)] += count;
  }
  ++bins_[std::floor(magnitude / bin_width_)];
}

void Profiler::Count(const Column& scalars) {
  const KeyIds found = keys_.size() < most_distinct_ ? keys_.Add(scalars) : keys_.Find(scalars);
  for (const RowIndex row : found.first_rows) frequencies_.push_back({scalars.At(row).value().Plain()});
  for (const RowIndex id : found.ids) {
    if (id == kNoRow) {
      profile_.counted_all = false;
    } else {
      ++frequencies_[id].count;
    }
  }
}

ColumnProfile Profiler::Finish() {
  profile_.empty = std::exchange(kinds_[static_cast<size_t>(Kind::kNull)], 0);
  for (const int64_t count : kinds_) profile_.valid += count;
  profile_.kind = static_cast<Kind>(std::ranges::max_element(kinds_) - kinds_.begin());
  profile_.distinct = std::ssize(frequencies_);
  profile_.unique = std::ranges::count(frequencies_, 1, &ColumnProfile::Frequency::count);
  std::ranges::stable_sort(frequencies_, std::greater(), &ColumnProfile::Frequency::count);
  frequencies_.resize(std::min(frequencies_.size(), kMostListed));
  profile_.commonest = frequencies_;
  for (const auto& [bin, count] : bins_) {
    profile_.histogram.resize(static_cast<size_t>(bin - bins_.begin()->first) + 1);
    profile_.histogram.back() = count;
  }
  return std::move(profile_);
}

}  // namespace pqflow::editor
