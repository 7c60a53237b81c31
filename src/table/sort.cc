// table/sort.cc: sorts in runs where it can, and else orders all the rows at once.
#include "table/sort.h"

#include "table/scan.h"
#include "table/sorted_runs.h"
#include "table/stages.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

struct SortedRows {
  Batch rows;  // As they came.
  Ordering ordering;
};

SortedRows SortAtOnce(Batch rows, const ColumnMask& columns, const RowOrder& order) {
  Ordering ordering = SortRows(rows.rows < 2 ? std::vector<SortKey>() : order.keys(rows), rows.rows);
  return {KeepOnly(std::move(rows), columns), std::move(ordering)};
}

Pieces SortedPieces(const Plan& input, const ColumnMask& columns, const RowOrder& order) {
  std::variant<Pieces, Batch> result = SortInRuns(input, columns, order);
  if (Pieces* pieces = std::get_if<Pieces>(&result)) return std::move(*pieces);
  SortedRows sorted = SortAtOnce(std::get<Batch>(std::move(result)), columns, order);
  return GatherPieces(input.context(), std::move(sorted.rows), std::move(sorted.ordering.rows));
}

// By the rows' places before sorting.
Column Ranks(const Ordering& ordering, RankKind kind) {
  auto ranks = Make<Vector>(Storage::kDouble, ordering.rows.size());
  size_t rank = 0;
  for (size_t at = 0; at < ordering.rows.size(); ++at) {
    if (kind == RankKind::kOrdinal || !ordering.tied[at]) rank = kind == RankKind::kDense ? rank + 1 : at + 1;
    ranks->values<double>()[ordering.rows[at]] = static_cast<double>(rank);
  }
  return ranks;
}

}  // namespace

PlanRef Sort(const PlanRef& input, std::string label, RowOrder order) {
  auto scanner = [input, order](const ScanRequest& request) {
    return DeferPieces(
        [input, order, columns = request.columns] { return SortedPieces(*input, columns, order); });
  };
  return MakePlan(input->context(), std::move(label), input->type(), {input},
                  DescribedScanner{std::move(order), std::move(scanner)});
}

std::optional<Value> FirstInOrder(const Plan& input, const RowOrder& order) {
  const std::optional<Batch> first =
      ReadLater([&] { return SortedPieces(input, input.AllColumns(), order); })();
  return first ? std::optional(first->Row(input.schema().names, 0)) : std::nullopt;
}

PlanRef SortAndRank(const PlanRef& input, RowOrder order, const std::string& column, RankKind kind) {
  std::vector<std::string> names = input->names().all();
  names.push_back(column);
  Type type = input->schema();
  type.names = MakeNames(std::move(names));
  type.types.push_back(ClaimedType(Claim::kInt64));
  type.optional.push_back(false);
  auto scanner = [input, order = std::move(order), kind](const ScanRequest& request) {
    return DeferPieces(
        [input, order, kind, columns = ColumnMask(request.columns.begin(), request.columns.end() - 1)] {
          SortedRows sorted = SortAtOnce(Collect(*input, WithColumns(columns, order.reads)), columns, order);
          sorted.rows.columns.push_back(Ranks(sorted.ordering, kind));
          return GatherPieces(input->context(), std::move(sorted.rows), std::move(sorted.ordering.rows));
        });
  };
  return MakePlan(input->context(), Format("Rank as {}", column), MakeType(type), {input},
                  std::move(scanner));
}

}  // namespace pqflow
