#include "library/table/left_out_fields.h"

#include "column/record_cells.h"
#include "eval/loss_report.h"
#include "value/literal.h"
#include "value/record.h"

namespace pqflow {

void LeftOutFields::Check(const Value& record) const {
  if (record.Is(Kind::kRecord)) CheckNames(*record.AsRecord().names());
}

void LeftOutFields::CheckAll(const Column& records) const {
  if (const auto* cells = dynamic_cast<const RecordCells*>(records.vector().source.get()))
    CheckNames(*cells->names);
}

void LeftOutFields::CheckNames(const Names& names) const {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (&names == taken_.get() || reported_.load(kRelaxed) || last_.load(kRelaxed) == &names) return;
  last_.store(&names, kRelaxed);
  for (const std::string& name : names.all()) {
    if (taken_->Find(name) >= 0) continue;
    reported_ = true;
    Error error = DataFormatError(Format("A record has the field {}, which no column takes.", Brief(name)));
    if (!file_.IsNull()) error.Edit().file = file_.AsString();
    return context_.losses->RecordOnce(LossRule::kUnexpandedColumns, error);
  }
}

}  // namespace pqflow
