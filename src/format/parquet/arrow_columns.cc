#include "format/parquet/arrow_columns.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <simdutf.h>

#include <cmath>

#include "column/builder.h"
#include "column/chunks.h"
#include "format/parquet/stored_values.h"
#include "value/binary.h"
#include "value/decimal.h"
#include "value/list.h"
#include "value/number_digits.h"
#include "value/record.h"
#include "value/type.h"

namespace pqflow {
namespace {

using Id = arrow::Type;

template <class T, class From>
const T& As(const From& from) {
  return static_cast<const T&>(from);
}

bool HasTextKeys(const arrow::MapType& type) {
  return arrow::is_string(type.key_type()->id()) || type.key_type()->id() == Id::STRING_VIEW;
}

NamesRef FieldNames(const arrow::DataType& type) {
  std::vector<std::string> names;
  for (const auto& field : type.fields()) names.push_back(field->name());
  return MakeNames(std::move(names));
}

Value TypeOfArrow(const arrow::DataType& type) {
  CheckStack();
  if (arrow::is_decimal(type.id())) {
    const auto& decimal = As<arrow::DecimalType>(type);
    return DecimalType(decimal.precision(), decimal.scale());
  }
  switch (type.id()) {
    case Id::BOOL:
      return PrimitiveType(Kind::kLogical);
    case Id::UINT8:
      return ClaimedType(Claim::kByte);
    case Id::INT8:
      return ClaimedType(Claim::kInt8);
    case Id::INT16:
      return ClaimedType(Claim::kInt16);
    case Id::UINT16:
    case Id::INT32:
      return ClaimedType(Claim::kInt32);
    case Id::UINT32:
    case Id::INT64:
      return ClaimedType(Claim::kInt64);
    case Id::UINT64:
      return ClaimedType(Claim::kDecimal);
    case Id::HALF_FLOAT:
    case Id::FLOAT:
      return ClaimedType(Claim::kSingle);
    case Id::DOUBLE:
      return PrimitiveType(Kind::kNumber);
    case Id::STRING:
    case Id::LARGE_STRING:
    case Id::STRING_VIEW:
      return PrimitiveType(Kind::kText);
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::BINARY_VIEW:
    case Id::FIXED_SIZE_BINARY:
      return PrimitiveType(Kind::kBinary);
    case Id::DATE32:
      return PrimitiveType(Kind::kDate);
    case Id::TIMESTAMP:
      return PrimitiveType(Kind::kDateTime);
    case Id::TIME32:
    case Id::TIME64:
      return PrimitiveType(Kind::kTime);
    case Id::DURATION:
      return PrimitiveType(Kind::kDuration);
    case Id::MAP:
      return PrimitiveType(HasTextKeys(As<arrow::MapType>(type)) ? Kind::kRecord : Kind::kList);
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
      return ListType(TypeOfArrowField(*type.field(0)));
    case Id::STRUCT: {
      std::vector<Value> types;
      for (const auto& field : type.fields()) types.push_back(TypeOfArrowField(*field));
      return RecordType(FieldNames(type), std::move(types));
    }
    case Id::DICTIONARY:
      return TypeOfArrow(*As<arrow::DictionaryType>(type).value_type());
    case Id::EXTENSION:
      return TypeOfArrow(*As<arrow::ExtensionType>(type).storage_type());
    default:
      return AnyType();
  }
}

// A vector that is null where the array is, and `cell(row)` elsewhere.
template <class T, class Cell>
Ref<Vector> FlatCells(const arrow::Array& array, Storage storage, const Cell& cell) {
  Ref<Vector> vector = Make<Vector>(storage, array.length());
  T* values = vector->values<T>();
  const bool has_nulls = array.null_count() > 0;
  for (int64_t row = 0; row < array.length(); ++row) {
    if (has_nulls && array.IsNull(row)) {
      vector->SetNull(row);
    } else {
      values[row] = cell(row);
    }
  }
  return vector;
}

Column BoxedCells(const arrow::Array& array, const std::function<Lazy(int64_t)>& cell) {
  ColumnBuilder builder(array.length());
  for (int64_t row = 0; row < array.length(); ++row) builder.Append(array.IsNull(row) ? Lazy() : cell(row));
  return builder.Finish();
}

template <class From, class To = int64_t>
Ref<Vector> Numbers(const arrow::Array& array, Storage storage = Storage::kInteger) {
  const From* numbers = array.data()->GetValues<From>(1);
  return FlatCells<To>(array, storage, [numbers](int64_t row) { return numbers[row]; });
}

Column UnsignedLongs(const arrow::UInt64Array& array) {
  return BoxedCells(array, [&](int64_t row) -> Lazy {
    const uint64_t number = array.Value(row);
    return number > INT64_MAX ? Value(Decimal{number, 0}) : Value::Integer(static_cast<int64_t>(number));
  });
}

// Exact where M's decimals allow, and otherwise the nearest number.
Column Decimals(const arrow::FixedSizeBinaryArray& array) {
  const int scale = As<arrow::DecimalType>(*array.type()).scale();
  const size_t size = array.byte_width();
  return BoxedCells(array, [&](int64_t row) -> Lazy {
    const uint8_t* bytes = array.GetValue(row);
    std::array<uint8_t, 32> extended{};
    extended.fill(bytes[size - 1] >= 0x80 ? 0xFF : 0);
    std::copy_n(bytes, size, extended.begin());
    const arrow::Decimal256 number(extended.data());
    if (scale >= 0 && scale <= kMaxDecimalScale && number.FitsInPrecision(kMaxDecimalDigits - 1)) {
      Decimal decimal{.scale = scale};
      std::memcpy(&decimal.mantissa, extended.data(), sizeof decimal.mantissa);
      return decimal;
    }
    Digits digits{.negative = number.IsNegative(), .figures = number.ToIntegerString()};
    if (digits.negative) digits.figures.erase(0, 1);
    digits.point = digits.size() - scale;
    digits.Normalize();
    if (const std::optional<Decimal> decimal = digits.ToDecimal()) return *decimal;
    const double nearest = digits.ToDouble();
    if (std::isfinite(nearest) && Digits::Shortest(nearest).figures == digits.figures) return nearest;
    return DataFormatError("The source holds a decimal with more whole digits than M keeps.",
                           number.ToString(scale))
        .WithHint("Cast the column to text or to a double at its source.");
  });
}

// Zero stands for nanoseconds, which are finer than ticks.
int64_t TicksPerUnit(arrow::TimeUnit::type unit) {
  switch (unit) {
    case arrow::TimeUnit::SECOND:
      return kTicksPerSecond;
    case arrow::TimeUnit::MILLI:
      return kTicksPerSecond / 1000;
    case arrow::TimeUnit::MICRO:
      return kTicksPerSecond / 1'000'000;
    default:
      return 0;
  }
}

template <class ArrowType, class Count = int64_t>
Column TemporalsOf(const arrow::Array& array, Storage storage) {
  return CountsToTicks(Numbers<Count>(array, storage), TicksPerUnit(As<ArrowType>(*array.type()).unit()));
}

// The text is copied to one block, which is then checked once.
template <class ArrowArray>
Column Texts(const arrow::Array& source) {
  const auto& array = As<ArrowArray>(source);
  size_t size = 0;
  for (int64_t row = 0; row < array.length(); ++row) size += array.GetView(row).size();
  const Ref<Buffer> block = Make<Buffer>(size);
  char* end = block->data();
  Ref<Vector> vector = FlatCells<TextView>(array, Storage::kText, [&](int64_t row) {
    const std::string_view text = array.GetView(row);
    const char* start = std::exchange(end, std::copy(text.begin(), text.end(), end));
    return TextView{start, static_cast<uint32_t>(text.size()), TextView::kPadded | TextView::kAscii};
  });
  vector->owners.emplace_back(block);
  if (!simdutf::validate_ascii(block->data(), end - block->data())) CheckTexts(*vector);
  return vector;
}

template <class ArrowArray>
Column Binaries(const arrow::Array& array) {
  return BoxedCells(array, [&](int64_t row) { return MakeBinary(As<ArrowArray>(array).GetView(row)); });
}

template <class ArrowArray>
Column Lists(const arrow::Array& source) {
  const auto& array = As<ArrowArray>(source);
  const Value items = ListOfColumn(ColumnOfArrowArray(*array.values()));
  return BoxedCells(
      array, [&](int64_t row) { return SliceList(items, array.value_offset(row), array.value_length(row)); });
}

Column Records(const arrow::StructArray& array) {
  const NamesRef names = FieldNames(*array.type());
  std::vector<Column> columns;
  for (const auto& field : array.fields()) columns.push_back(ColumnOfArrowArray(*field));
  return BoxedCells(array, [&](int64_t row) {
    std::vector<Lazy> fields;
    fields.reserve(columns.size());
    for (const Column& column : columns) fields.push_back(column.At(row));
    return MakeRecord(names, std::move(fields));
  });
}

// Records where the keys are text, and otherwise lists of key and value.
Column Maps(const arrow::MapArray& array) {
  if (!HasTextKeys(*array.map_type())) return Lists<arrow::ListArray>(array);
  const Column keys = ColumnOfArrowArray(*array.keys());
  const Column items = ColumnOfArrowArray(*array.items());
  return BoxedCells(array, [&](int64_t row) {
    return Attempt([&] {
      std::vector<std::pair<std::string, Lazy>> fields;
      for (int32_t at = array.value_offset(row); at < array.value_offset(row + 1); ++at) {
        fields.emplace_back(keys.At(at).Force().AsString(), items.At(at));
      }
      return MakeRecord(std::move(fields));
    });
  });
}

Column Categories(const arrow::DictionaryArray& array) {
  std::vector<RowIndex> rows(array.length(), kNoRow);
  for (int64_t row = 0; row < array.length(); ++row) {
    if (array.IsValid(row)) rows[row] = array.GetValueIndex(row);
  }
  return ColumnOfArrowArray(*array.dictionary()).Take(rows);
}

}  // namespace

Value TypeOfArrowField(const arrow::Field& field) {
  const Value type = TypeOfArrow(*field.type());
  return field.nullable() ? Nullable(type) : type;
}

Column ColumnOfArrowArray(const arrow::Array& array) {
  CheckStack();
  if (arrow::is_decimal(array.type_id())) return Decimals(As<arrow::FixedSizeBinaryArray>(array));
  switch (array.type_id()) {
    case Id::NA:
      return Column::Constant(Lazy(), array.length());
    case Id::BOOL:
      return FlatCells<bool>(array, Storage::kLogical,
                             [&](int64_t row) { return As<arrow::BooleanArray>(array).Value(row); });
    case Id::INT8:
      return Numbers<int8_t>(array);
    case Id::INT16:
      return Numbers<int16_t>(array);
    case Id::INT32:
      return Numbers<int32_t>(array);
    case Id::INT64:
      return Numbers<int64_t>(array);
    case Id::UINT8:
      return Numbers<uint8_t>(array);
    case Id::UINT16:
      return Numbers<uint16_t>(array);
    case Id::UINT32:
      return Numbers<uint32_t>(array);
    case Id::UINT64:
      return UnsignedLongs(As<arrow::UInt64Array>(array));
    case Id::HALF_FLOAT:
      return FlatCells<double>(array, Storage::kDouble, [&](int64_t row) {
        return arrow::util::Float16::FromBits(As<arrow::HalfFloatArray>(array).Value(row)).ToDouble();
      });
    case Id::FLOAT:
      return Numbers<float, double>(array, Storage::kDouble);
    case Id::DOUBLE:
      return Numbers<double, double>(array, Storage::kDouble);
    case Id::STRING:
      return Texts<arrow::StringArray>(array);
    case Id::LARGE_STRING:
      return Texts<arrow::LargeStringArray>(array);
    case Id::STRING_VIEW:
      return Texts<arrow::StringViewArray>(array);
    case Id::BINARY:
      return Binaries<arrow::BinaryArray>(array);
    case Id::LARGE_BINARY:
      return Binaries<arrow::LargeBinaryArray>(array);
    case Id::BINARY_VIEW:
      return Binaries<arrow::BinaryViewArray>(array);
    case Id::FIXED_SIZE_BINARY:
      return Binaries<arrow::FixedSizeBinaryArray>(array);
    case Id::DATE32:
      return CountsToTicks(Numbers<int32_t>(array, Storage::kDate), kTicksPerDay);
    case Id::TIMESTAMP:
      return TemporalsOf<arrow::TimestampType>(array, Storage::kDateTime);
    case Id::TIME32:
      return TemporalsOf<arrow::TimeType, int32_t>(array, Storage::kTime);
    case Id::TIME64:
      return TemporalsOf<arrow::TimeType>(array, Storage::kTime);
    case Id::DURATION:
      return TemporalsOf<arrow::DurationType>(array, Storage::kDuration);
    case Id::LIST:
      return Lists<arrow::ListArray>(array);
    case Id::LARGE_LIST:
      return Lists<arrow::LargeListArray>(array);
    case Id::FIXED_SIZE_LIST:
      return Lists<arrow::FixedSizeListArray>(array);
    case Id::MAP:
      return Maps(As<arrow::MapArray>(array));
    case Id::STRUCT:
      return Records(As<arrow::StructArray>(array));
    case Id::DICTIONARY:
      return Categories(As<arrow::DictionaryArray>(array));
    case Id::EXTENSION:
      return ColumnOfArrowArray(*As<arrow::ExtensionArray>(array).storage());
    default:
      throw NotImplemented(Format("Reading a Parquet column of type {}", array.type()->ToString()));
  }
}

}  // namespace pqflow
