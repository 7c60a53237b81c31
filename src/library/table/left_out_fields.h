// library/table/left_out_fields.h: counts the fields of records that no column takes, such as a late JSON
// key.
#pragma once

#include <atomic>

#include "column/batch.h"
#include "eval/context.h"

namespace pqflow {

// It reports one such field at most. Any thread may call it.
class LeftOutFields final : public Object {
 public:
  LeftOutFields(const Context& context, NamesRef taken, Value file = {})
      : context_(context), taken_(std::move(taken)), file_(std::move(file)) {}

  void Check(const Value& record) const;
  // Only if they are RecordCells.
  void CheckAll(const Column& records) const;

 private:
  void CheckNames(const Names& names) const;

  const Context& context_;
  NamesRef taken_;
  Value file_;
  mutable std::atomic<const Names*> last_ = nullptr;  // Neighbours mostly share their names.
  mutable std::atomic<bool> reported_ = false;
};

}  // namespace pqflow
