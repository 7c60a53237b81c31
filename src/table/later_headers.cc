#include "table/later_headers.h"

#include "eval/loss_report.h"
#include "table/scan.h"
#include "value/literal.h"

namespace pqflow {
namespace {

void CheckFirstRow(const Plan& table, Batch& batch) {
  bool is_header = false;
  Error difference;
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    const Column& cells = batch.columns[column];
    if (cells.absent() || cells.constant() || cells.At(0).IsPending()) continue;
    const Value cell = cells.At(0).Settle().value();
    if (!cell.Is(Kind::kText) || cell.AsText().empty()) continue;
    const int named = table.names().Find(cell.AsText());
    is_header |= named >= 0;
    if (named == static_cast<int>(column) || difference) continue;
    difference = DataFormatError(Format("This file's header has {} where the first file's has {}.",
                                        Brief(cell), Brief(table.names()[column])))
                     .WithHint("Promote the headers of each file before the files are combined.");
  }
  if (!is_header) return;
  // The later rows lie under the wrong names whatever becomes of this one.
  if (difference)
    table.context().losses->RecordOnce(LossRule::kDifferingHeaders, batch.Locate(difference, 0, {}));
  Error repeated = DataFormatError("This file's header became a row of data.");
  repeated.Edit().file = batch.origin.file.AsString();
  batch.origin.losses.insert(batch.origin.losses.begin(),
                             {0, Make<LossCause>(LossRule::kRepeatedHeaders, repeated)});
}

}  // namespace

PlanRef NoteLaterHeaders(const PlanRef& table, const Origin& header) {
  if (header.file.IsNull() || !table->file.IsNull()) return table;
  const auto scan = [table, line = header.Line(0)](const ScanRequest& request) {
    return MapBatches(table->Scan(request.Carrying()), [table, line](Batch batch) {
      if (batch.rows > 0 && !batch.origin.file.IsNull() && batch.origin.first_line == line)
        CheckFirstRow(*table, batch);
      return batch;
    });
  };
  return MakePlan(table->context(), "Look for later headers", table->type(), {table}, scan, RowFlow::kKeeps);
}

}  // namespace pqflow
