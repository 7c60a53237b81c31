#include "library/table/left_out_fields.h"

#include <algorithm>

#include "column/record_cells.h"
#include "eval/loss_report.h"
#include "table/file_scope.h"
#include "table/near_names.h"
#include "value/literal.h"
#include "value/record.h"

namespace pqflow {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

std::span<const RecordCells::Shape> ShapesOf(const Column& records) {
  const auto* cells = dynamic_cast<const RecordCells*>(records.vector().source.get());
  return cells != nullptr ? std::span(cells->shapes) : std::span<const RecordCells::Shape>();
}

void Report(const Context& context, LossRule rule, Error error) {
  error.Edit().file = FileScope::file();
  context.losses->RecordOnce(rule, error);
}

}  // namespace

void LeftOutFields::Check(const Value& record) const {
  if (record.Is(Kind::kRecord)) CheckNames(*record.AsRecord().names());
}

void LeftOutFields::CheckAll(const Column& records) const {
  for (const RecordCells::Shape& shape : ShapesOf(records)) CheckNames(*shape.names);
}

void LeftOutFields::CheckNames(const Names& names) const {
  if (reported_.load(kRelaxed) || last_.load(kRelaxed) == &names) return;
  last_.store(&names, kRelaxed);
  if (names.Find("HasError") >= 0) return;  // What `try` gives has two shapes.
  std::set<std::string> others;
  for (const std::string& name : names.all()) {
    if (taken_->Find(name) < 0) others.insert(name);
  }
  const std::lock_guard lock(mutex_);
  if (!usual_) usual_ = FileScope::file().empty() ? others : std::set<std::string>();
  std::vector<std::string> odd;
  std::ranges::set_symmetric_difference(others, *usual_, std::back_inserter(odd));
  if (odd.empty()) return;
  reported_ = true;
  Report(context_, LossRule::kUnexpandedColumns,
         DataFormatError(Format("A record has the field {}, which no column takes.", Brief(odd[0]))));
}

void MisspeltField::Check(const Value& record) const {
  if (record.Is(Kind::kRecord)) CheckNames(*record.AsRecord().names());
}

void MisspeltField::CheckAll(const Column& records) const {
  for (const RecordCells::Shape& shape : ShapesOf(records)) CheckNames(*shape.names);
}

void MisspeltField::CheckNames(const Names& names) const {
  if (last_.load(kRelaxed) == &names) return;
  last_.store(&names, kRelaxed);
  if (names.Find(name_) >= 0 || shapes_left_.load(kRelaxed) <= 0) return;
  for (const std::string& other : names.all()) {
    if (fields_->taken_->Find(other) >= 0 || WithoutCaseOrSpaces(other) != WithoutCaseOrSpaces(name_))
      continue;
    const std::string message =
        Format("A record's field {} is not expanded, because {} differs from it in case or spaces.",
               Brief(other), Brief(name_));
    Report(fields_->context_, LossRule::kUnmatchedFile,
           DataFormatError(message).WithHint(
               "Expand both spellings, or rename the field with Record.RenameFields first."));
  }
  --shapes_left_;
}

}  // namespace pqflow
