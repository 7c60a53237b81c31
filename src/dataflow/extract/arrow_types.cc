#include "dataflow/extract/arrow_types.h"

#include <array>
#include <bit>

#include "column/storage.h"
#include "dataflow/output_cells.h"

namespace pqflow {
namespace {

constexpr int64_t kTicksPerMicrosecond = kTicksPerSecond / 1'000'000;

std::optional<ArrowType> CloserType(Kind kind) {
  if (kind == Kind::kTime || kind == Kind::kDuration) return ArrowType{{StoredKind::kLong}, kind};
  if (kind == Kind::kDateTimeZone) return ArrowType{{StoredKind::kTimestamp}, kind};
  if (kind == Kind::kList || kind == Kind::kRecord || kind == Kind::kTable) return ArrowType{{}, kind};
  return std::nullopt;
}

Column Microseconds(const Column& cells, Kind kind) {
  const Ref<Vector> counts = Make<Vector>(Storage::kInteger, cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    const Lazy cell = cells.At(row);
    if (cell.is_error()) {
      counts->SetError(row, cell.error());
    } else if (const Value& value = cell.value(); value.IsNull()) {
      counts->SetNull(row);
    } else if (!value.Is(kind)) {
      counts->SetError(row, CannotConvert(value, KindName(kind)));
    } else {
      const int64_t ticks = kind == Kind::kTime ? value.AsMoment().ticks : value.AsDuration().ticks;
      counts->values<int64_t>()[row] = ticks / kTicksPerMicrosecond;
    }
  }
  return counts;
}

}  // namespace

std::string ArrowType::Spelling() const {
  if (kind == Kind::kTime) return "ttu";
  if (kind == Kind::kDuration) return "tDu";
  if (kind == Kind::kDateTimeZone) return "tsu:UTC";
  if (stored.kind == StoredKind::kDecimal) return Format("d:{},{}", stored.precision, stored.scale);
  // In the order of StoredKind.
  constexpr std::array kSpellings = {"b", "c",   "s",    "i",    "l",  "f", "g",
                                     "d", "tdD", "tsu:", "tsu:", "vu", "vz"};
  return kSpellings[static_cast<size_t>(stored.kind)];
}

std::optional<ArrowType> ArrowTypeOf(const Type& declared) {
  const std::optional<StoredType> stored = StoredTypeOf(declared);
  if (!stored) return std::nullopt;
  return CloserType(declared.kind.value()).value_or(ArrowType{*stored});
}

ArrowEvidence ArrowEvidence::Of(const Column& cells, const Locale& locale) {
  ArrowEvidence evidence;
  evidence.stored_ = TypeEvidence::Of(cells, locale);
  if (!cells.former_type.IsNull() && StoredTypeOf(cells.former_type.AsType()))
    evidence.Add(cells.former_type.AsType().kind.value());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (StateAt(cells, row) != CellState::kValue) continue;
    evidence.Add(cells.At(row).value().kind());
    if (cells.storage() != Storage::kBoxed) break;
  }
  return evidence;
}

void ArrowEvidence::Add(Kind kind) { kinds_ |= 1U << static_cast<unsigned>(kind); }

void ArrowEvidence::Merge(const ArrowEvidence& other) {
  stored_.Merge(other.stored_);
  kinds_ |= other.kinds_;
}

std::optional<ArrowType> ArrowEvidence::type() const {
  const std::optional<StoredType> stored = stored_.type();
  if (!stored) return std::nullopt;
  const Kind only = std::has_single_bit(kinds_) ? static_cast<Kind>(std::countr_zero(kinds_)) : Kind::kNull;
  return CloserType(only).value_or(ArrowType{*stored});
}

Column ToArrowCells(const Column& cells, ArrowType type, const Locale& locale) {
  if (type.kind == Kind::kTime || type.kind == Kind::kDuration) return Microseconds(cells, type.kind);
  return ToStoredColumn(cells, type.stored, locale);
}

}  // namespace pqflow
