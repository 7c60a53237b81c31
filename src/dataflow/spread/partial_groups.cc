#include "dataflow/spread/partial_groups.h"

#include <algorithm>
#include <cmath>

#include "column/builder.h"
#include "dataflow/spread/refusal.h"

namespace pqflow {
namespace {

// Calls `use` for each wanted aggregation, with its column of the result.
template <class Use>
void ForEachFunction(const Aggregator& aggregate, const Use& use) {
  const size_t keys = aggregate.spec().key_columns.size();
  for (size_t column = keys; column < aggregate.wanted().size(); ++column) {
    if (aggregate.wanted()[column]) use(column, aggregate.spec().aggregations[column - keys].function);
  }
}

Column Averages(const Column& sums, const Column& counts) {
  ColumnBuilder averages(sums.size());
  for (size_t row = 0; row < sums.size(); ++row) {
    const Lazy sum = sums.At(row);
    const bool is_number = sum.is_value() && !sum.value().IsNull();
    averages.Append(is_number ? sum.value().AsNumber() / counts.At(row).Force().AsNumber() : sum);
  }
  return averages.Finish();
}

}  // namespace

KeyedSummaries::KeyedSummaries(RowKey key, const std::vector<ColumnSummary>& summaries)
    : key_(std::move(key)), seen_(key_.width) {
  for (const ColumnSummary& each : summaries) running_.emplace_back(each.column, each.summary);
}

std::vector<RowIndex> KeyedSummaries::Add(const Batch& batch) {
  KeyIds found = seen_.Add(key_(batch), batch.rows).OrThrow();
  for (auto& [column, summary] : running_) {
    if (!summary.Add(column < 0 ? Column() : batch.columns[column], found.ids, seen_.size()))
      throw NeedsRows();
  }
  return std::move(found.first_rows);
}

void KeyedSummaries::AddResults(Batch& firsts, size_t begin) const {
  for (const auto& [column, summary] : running_)
    firsts.columns.push_back(summary.Results(begin, firsts.rows));
}

PartialGroups::PartialGroups(Aggregator aggregate) : aggregate_(std::move(aggregate)) {
  const auto add = [&](const ColumnSummary& partial) {
    if (PlaceOf(partial) == partials_.size()) partials_.push_back(partial);
  };
  ForEachFunction(aggregate_, [&](size_t /*column*/, const GroupFunction& function) {
    for (const auto& [summary, column] : function.summaries()) {
      add({summary == Summary::kAverage ? Summary::kSum : summary, column});
      if (summary == Summary::kAverage) add({Summary::kNonNullCount, column});
    }
  });
}

size_t PartialGroups::PlaceOf(const ColumnSummary& partial) const {
  return std::ranges::find(partials_, partial) - partials_.begin();
}

double PartialGroups::WeighSummands(const Batch& batch) const {
  double size = 0;
  bool whole = true;
  const auto add = [&](double number) {
    size += std::abs(number);
    whole &= number == std::trunc(number);
  };
  for (const auto& [summary, column] : partials_) {
    if (summary != Summary::kSum) continue;
    const Column flat = batch.columns[column].Flatten();
    const Vector& cells = flat.vector();
    for (size_t row = 0; row < batch.rows; ++row) {
      if (cells.storage == Storage::kDouble) add(cells.values<double>()[row]);
      if (cells.storage == Storage::kInteger) add(static_cast<double>(cells.values<int64_t>()[row]));
      if (cells.storage != Storage::kBoxed) continue;
      if (const Lazy cell = cells.At(row).Settle(); cell.is_value() && cell.value().Is(Kind::kNumber))
        add(cell.value().AsNumber());
    }
  }
  if (!whole) throw NeedsRows();
  return size;
}

std::vector<ColumnSummary> PartialGroups::Totals(size_t first_column) const {
  std::vector<ColumnSummary> totals;
  totals.reserve(partials_.size());
  for (const auto& [summary, column] : partials_) {
    const bool is_extreme = summary == Summary::kMin || summary == Summary::kMax;
    totals.push_back({is_extreme ? summary : Summary::kSum, static_cast<int>(first_column + totals.size())});
  }
  return totals;
}

Batch PartialGroups::Finish(const Batch& totals, size_t first_column) const {
  const auto total = [&](Summary summary, int column) {
    return totals.columns[first_column + PlaceOf({summary, column})];
  };
  Batch result = aggregate_.Keys(totals, RowRange(0, totals.rows));
  ForEachFunction(aggregate_, [&](size_t place, const GroupFunction& function) {
    Batch inputs{totals.rows};
    for (const auto& [summary, column] : function.summaries()) {
      inputs.columns.push_back(summary == Summary::kAverage ? Averages(total(Summary::kSum, column),
                                                                       total(Summary::kNonNullCount, column))
                                                            : total(summary, column));
    }
    result.columns[place] = function.OfSummaries(std::move(inputs));
    if (result.columns[place].absent()) throw NeedsRows();
  });
  return result;
}

}  // namespace pqflow
