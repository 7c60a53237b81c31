// Steps that keep some of the rows, in order.
#include <algorithm>

#include "column/batch_function.h"
#include "eval/loss_report.h"
#include "table/carried_losses.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "table/step_facts.h"
#include "table/stored_rows.h"

namespace pqflow {
namespace {

// Skipping is the one step that looks across pieces: it passes the later ones on untouched once it has
// finished.
Pieces SkipRows(Pieces input, size_t count) {
  return [input = std::move(input), count]() mutable -> Reader {
    Reader reader = input();
    while (reader && count > 0) {
      std::optional<Batch> batch = reader();
      if (!batch) {
        reader = input();
        continue;
      }
      const size_t skipped = std::min(count, batch->rows);
      count -= skipped;
      if (skipped == batch->rows) continue;
      return [rest = std::optional(batch->Slice(skipped, batch->rows - skipped)),
              reader = std::move(reader)]() mutable {
        return rest ? std::exchange(rest, std::nullopt) : reader();
      };
    }
    return reader;
  };
}

PlanRef Skip(const PlanRef& input, size_t offset) {
  auto scanner = [input, offset](const ScanRequest& request) {
    const size_t expected = request.expected_rows + std::min(offset, SIZE_MAX - request.expected_rows);
    return SkipRows(input->Scan({request.columns, expected, /*carries_losses=*/true}), offset);
  };
  return MakePlan(input->context(), Format("Skip {} rows", offset), input->type(), {input},
                  DescribedScanner{SkipsRows(), std::move(scanner)});
}

// The second filter may rule rows out only if the first would meet no error in them.
BoundsTest OneAfterAnother(BoundsTest first, BoundsTest second) {
  if (!first || !second) return first;
  return [first = std::move(first), second = std::move(second)](const ColumnBounds& bounds) {
    const Prospect prospect = first(bounds);
    return prospect == Prospect::kMayKeep ? second(bounds) : prospect;
  };
}

}  // namespace

PlanRef Filter(const PlanRef& input, std::string label, std::vector<int> reads,
               std::function<Column(const Batch&)> condition) {
  const auto test = std::make_shared<const std::function<Column(const Batch&)>>(std::move(condition));
  const auto* function = test->target<BatchFunction>();
  const Formula* formula = function != nullptr ? function->formula() : nullptr;
  const BoundsTest own =
      formula != nullptr && input->stored ? TestOfCondition(input->context(), FormulaRef(formula)) : nullptr;
  const auto scan = [input, reads = std::move(reads), test, own](const ScanRequest& request,
                                                                 const BoundsTest& later = nullptr) {
    const auto select = [input, reads, test, wanted = request.columns,
                         scan = LossOccasion::NewScan()](Batch batch) -> Partial {
      if (batch.rows == 0) return {std::move(batch)};
      if (!batch.origin.losses.empty()) ReportLossesIn(*input, reads, batch, scan);
      const Selection selection = SelectTrue((*test)(batch));
      if (selection.rows.size() == batch.rows) return {std::move(batch)};
      const Error failure =
          selection.failure ? batch.Locate(selection.failure, selection.failed_row, "") : Error();
      return {KeepOnly(std::move(batch), wanted).Take(selection.rows), failure};
    };
    return WrapPieces(
        ScanWhere(*input,
                  {WithColumns(request.columns, reads), request.expected_rows, /*carries_losses=*/true},
                  OneAfterAnother(own, later)),
        [select](Reader reader) { return TransformUntilFailure(std::move(reader), select); });
  };
  PlanRef plan = MakePlan(input->context(), std::move(label), input->type(), {input}, scan, RowFlow::kKeeps);
  return own ? WithStoredRows(std::move(plan), {.scan = scan}) : plan;
}

PlanRef SliceRows(const PlanRef& input, size_t offset, size_t count) {
  if (count != SIZE_MAX && input->buffered) {
    offset = std::min(offset, input->buffered->rows);
    return FromBatch(input->context(), input->type(),
                     input->buffered->Slice(offset, std::min(count, input->buffered->rows - offset)));
  }
  PlanRef rest = offset == 0 ? input : Skip(input, offset);
  if (count == SIZE_MAX) return rest;
  return MakePlan(input->context(), Format("Keep {} rows", count), input->type(), {rest},
                  [rest, count](const ScanRequest& request) {
                    return OnePiece([reader = ReadLater([rest, count, request] {
                                       return ScanFirst(
                                           *rest,
                                           {request.columns, std::min(count, request.expected_rows),
                                            /*carries_losses=*/true},
                                           count);
                                     }),
                                     left = count]() mutable {
                      std::optional<Batch> batch = left > 0 ? reader() : std::nullopt;
                      if (batch && batch->rows > left) batch = batch->Slice(0, left);
                      if (batch) left -= batch->rows;
                      return batch;
                    });
                  });
}

}  // namespace pqflow
