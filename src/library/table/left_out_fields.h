// library/table/left_out_fields.h: the fields of records that no column takes. Any thread may call these.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>

#include "column/column.h"
#include "eval/context.h"
#include "value/names.h"

namespace pqflow {

// Counts one such field at most: any in a file that is being combined, and otherwise one that only some of
// the records have, such as a late JSON key.
class LeftOutFields final : public Object {
 public:
  LeftOutFields(const Context& context, NamesRef taken) : context_(context), taken_(std::move(taken)) {}

  void Check(const Value& record) const;
  // Only if they are RecordCells.
  void CheckAll(const Column& records) const;

 private:
  friend class MisspeltField;

  void CheckNames(const Names& names) const;

  const Context& context_;
  NamesRef taken_;
  mutable std::atomic<const Names*> last_ = nullptr;  // Neighbours mostly share their names.
  mutable std::atomic<bool> reported_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<std::set<std::string>> usual_;
};

// Applies unmatched-file to the records of one batch that have a column's field only in another case or
// spacing.
class MisspeltField final : public Object {
 public:
  MisspeltField(Ref<const LeftOutFields> fields, std::string name)
      : fields_(std::move(fields)), name_(std::move(name)) {}

  void Check(const Value& record) const;
  void CheckAll(const Column& records) const;

 private:
  void CheckNames(const Names& names) const;

  Ref<const LeftOutFields> fields_;
  std::string name_;
  mutable std::atomic<const Names*> last_ = nullptr;
  mutable std::atomic<int> shapes_left_ =
      64;  // Sparse records would otherwise cost the square of their width.
};

}  // namespace pqflow
