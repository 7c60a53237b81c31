#include "dataflow/spread/key_shuffle.h"

#include <algorithm>

#include "dataflow/spread/partial_groups.h"
#include "table/chunked_scan.h"
#include "table/held_rows.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/sort.h"
#include "table/stages.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

// The columns that follow a table's own while it travels. A position is a task's number above that of its
// row.
enum Extra : uint8_t { kPosition, kFile, kLine, kExtras };
constexpr int kRowBits = 40;

// Cuts a batch where its file changes, and gives each part its origin again.
Reader WithOrigins(const Context& context, const Batch& batch, size_t width) {
  const Column& files = batch.columns[width + kFile];
  const auto file_at = [&](size_t row) {
    const bool named = !files.absent() && files.storage() == Storage::kText;
    return named ? files.vector().values<TextView>()[files.Index(row)].view() : std::string_view();
  };
  std::vector<Batch> parts;
  for (size_t begin = 0, end = 0; begin < batch.rows; begin = end) {
    while (end < batch.rows && file_at(end) == file_at(begin)) ++end;
    Batch& part = parts.emplace_back(batch.Slice(begin, end - begin));
    part.origin = {.file = file_at(begin).empty() ? Value() : file_at(begin),
                   .lines = part.columns[width + kLine]};
    part.columns.resize(width);
  }
  return ReadBatches(context, std::move(parts));
}

}  // namespace

KeyShuffle::KeyShuffle(const Step& step, ColumnMask wanted) : plan_(*step.plan), wanted_(std::move(wanted)) {
  if (const auto* group = FactsOf<GroupSpec>(plan_))
    aggregate_.emplace(std::make_shared<GroupSpec>(*group), wanted_);
  key_ = aggregate_ ? aggregate_->spec().key : *FactsOf<RowKey>(plan_);
  reads_ = WithColumns(aggregate_ ? aggregate_->reads() : wanted_, key_.reads);
}

// Adds the extra columns to rows whose numbers within their task are `start` more than `numbers`.
Batch KeyShuffle::Placed(Batch rows, size_t task, size_t start, RowIndices numbers) const {
  const auto positions = Make<Vector>(Storage::kInteger, rows.rows);
  for (size_t row = 0; row < rows.rows; ++row)
    positions->values<int64_t>()[row] = static_cast<int64_t>((task << kRowBits) + start + numbers[row]);
  const Origin origin = std::exchange(rows.origin, {});
  rows.columns.emplace_back(positions);
  // A distinct's rows stay those of their files.
  rows.columns.push_back(aggregate_ ? Column() : Column::Constant(origin.file, rows.rows));
  rows.columns.push_back(aggregate_              ? Column()
                         : origin.lines.absent() ? Column::Constant({}, rows.rows)
                                                 : origin.lines);
  return rows;
}

double KeyShuffle::SendByKey(const Plan& rows, size_t task, bool condensed, bool exact_sums,
                             size_t partitions, Blocks& sent) const {
  const auto deal = [&](const Batch& placed) {
    sent.Deal(placed, PartitionKeys(key_(placed), placed.rows, partitions).OrThrow().ids, partitions);
  };
  size_t count = 0;
  if (!condensed) {
    ForEachChunk(rows, reads_, [&](const Batch& chunk) {
      deal(Placed(chunk, task, std::exchange(count, count + chunk.rows), RowRange(0, chunk.rows)));
    });
    return 0;
  }

  const std::optional<PartialGroups> groups(aggregate_);
  const std::vector<ColumnSummary> partials = groups ? groups->partials() : std::vector<ColumnSummary>();
  const ColumnMask shown =
      groups ? WithColumns(WithColumns(rows.NoColumns(), key_.reads), aggregate_->spec().key_columns)
             : reads_;
  KeyedSummaries summaries(key_, partials);
  std::vector<Batch> firsts;
  size_t bytes = 0;
  const auto hand_on = [&] {
    Batch placed = Concatenate(std::exchange(firsts, {}), rows.width() + kExtras);
    std::exchange(summaries, {key_, partials}).AddResults(placed, 0);
    bytes = 0;
    deal(placed);
  };
  double summands = 0;
  ForEachBatch(rows, {reads_}, [&](const Batch& batch) {
    if (groups && exact_sums) summands += groups->WeighSummands(batch);
    const std::vector<RowIndex> numbers = summaries.Add(batch);
    const size_t start = std::exchange(count, count + batch.rows);
    if (numbers.empty()) return;
    bytes +=
        Weigh(firsts.emplace_back(Placed(CopyRows(KeepOnly(batch, shown), numbers), task, start, numbers)));
    if (summaries.size() >= ChunkRows(rows.context()) || bytes >= WorkingBytes(rows.context())) hand_on();
  });
  if (!firsts.empty()) hand_on();
  return summands;
}

// The step itself on the rows that came, which keeps the extra columns of each key's first row.
PlanRef KeyShuffle::Finished(Blocks& received) const {
  const size_t width = plan_.inputs()[0]->width();
  const PlanRef rows = received.AsTable(width + kExtras);
  if (!aggregate_) return Distinct(rows, plan_.label(), rows->type(), key_);
  GroupSpec spec = aggregate_->spec();
  const size_t keys = spec.key_columns.size();
  spec.input = rows;
  spec.key_columns.push_back(static_cast<int>(width + kPosition));
  spec.key_names.emplace_back();
  size_t number = 0;  // No name of the user's can then be the position's.
  for (std::string& name : spec.key_names) name = std::to_string(number++);
  for (Aggregation& aggregation : spec.aggregations) aggregation.name = std::to_string(number++);
  const PlanRef groups = Group(std::move(spec));
  std::vector<OutputColumn> columns = KeepColumns(*groups);
  const auto position = columns.begin() + static_cast<ptrdiff_t>(keys);
  std::rotate(position, position + 1, columns.end());
  return Project(groups, plan_.label(), std::move(columns));
}

void KeyShuffle::SendBack(Blocks& received, bool condensed, size_t senders, size_t partitions,
                          Blocks& sent) const {
  const SiteScope at(plan_.site());
  const size_t width = plan_.width();
  const auto deal = [&](Batch placed) {
    placed.columns.resize(width + kExtras);
    const Column positions = placed.columns[width + kPosition].Flatten();
    std::vector<RowIndex> homes(placed.rows);
    for (size_t row = 0; row < placed.rows; ++row)
      homes[row] = (positions.vector().values<uint64_t>()[row] >> kRowBits) * partitions / senders;
    sent.Deal(placed, homes, partitions);
  };
  if (!aggregate_ || !condensed) {
    const PlanRef finished = Finished(received);
    ColumnMask columns = wanted_;
    columns.resize(finished->width(), true);
    return ForEachChunk(*finished, columns, deal);
  }

  const PartialGroups groups(*aggregate_);
  const size_t input_width = plan_.inputs()[0]->width();
  const size_t first_partial = input_width + kExtras;
  const PlanRef rows = received.AsTable(first_partial + groups.partials().size());
  KeyedSummaries summaries(key_, groups.Totals(first_partial));
  std::vector<Batch> firsts;
  ForEachChunk(*rows, rows->AllColumns(), [&](const Batch& chunk) {
    firsts.push_back(CopyRows(KeepOnly(chunk, ColumnMask(first_partial, true)), summaries.Add(chunk)));
  });
  size_t begin = 0;
  for (Batch& totals : firsts) {
    if (totals.rows == 0) continue;
    summaries.AddResults(totals, std::exchange(begin, begin + totals.rows));
    Batch result = groups.Finish(totals, first_partial);
    result.columns.push_back(totals.columns[input_width + kPosition]);
    deal(std::move(result));
    totals = {};
  }
}

Pieces KeyShuffle::InOrder(Blocks& received) const {
  const size_t width = plan_.width();
  const int position = static_cast<int>(width + kPosition);
  const RowOrder order{
      {position}, [position](const Batch& rows) { return std::vector{SortKey{rows.columns[position]}}; }};
  ColumnMask columns = wanted_;
  columns.resize(width + kExtras, true);
  const PlanRef sorted = Sort(received.AsTable(width + kExtras), plan_.label(), order);
  return WrapPieces(sorted->Scan({columns}), [&context = plan_.context(), width](Reader reader) {
    return FlatMap(std::move(reader),
                   [&context, width](const Batch& batch) { return WithOrigins(context, batch, width); });
  });
}

}  // namespace pqflow
