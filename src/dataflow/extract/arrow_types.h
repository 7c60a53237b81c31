// dataflow/extract/arrow_types.h: which Arrow type a column gets: its Delta type, unless Arrow has a closer
// one.
#pragma once

#include <optional>
#include <string>

#include "dataflow/output_types.h"

namespace pqflow {

struct ArrowType {
  StoredType stored;
  Kind kind = Kind::kNull;  // Set for a time, duration, datetimezone, list, record or table.

  bool operator==(const ArrowType&) const = default;

  bool IsNested() const { return kind >= Kind::kList; }
  // Unless it is nested: as Arrow's C data interface spells it.
  std::string Spelling() const;
};

// Nothing if only the values can tell.
std::optional<ArrowType> ArrowTypeOf(const Type& declared);

// What has been seen of a column with no declared type, in any order.
class ArrowEvidence {
 public:
  // `cells` is settled.
  static ArrowEvidence Of(const Column& cells, const Locale& locale);

  void Merge(const ArrowEvidence& other);
  // Nothing while only nulls have been seen.
  std::optional<ArrowType> type() const;

 private:
  void Add(Kind kind);

  TypeEvidence stored_;
  uint32_t kinds_ = 0;  // A bit per Kind.
};

// As ToStoredColumn, for a type that is not nested. Times and durations become microseconds.
Column ToArrowCells(const Column& cells, ArrowType type, const Locale& locale);

}  // namespace pqflow
