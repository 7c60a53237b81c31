// library/value/value_library.cc: the Value namespace: arithmetic, comparison, types and metadata.
#include <algorithm>
#include <cmath>

#include "column/scalar.h"
#include "library/arguments.h"
#include "library/namespaces.h"
#include "library/value/replace_type.h"
#include "value/compare.h"
#include "value/convert.h"
#include "value/convert_number.h"
#include "value/decimal.h"
#include "value/number_parse.h"
#include "value/operators.h"
#include "value/record.h"
#include "value/temporal_convert.h"

namespace pqflow {
namespace {

bool BothNumbers(const Value& left, const Value& right) {
  return left.Is(Kind::kNumber) && right.Is(Kind::kNumber);
}

template <Arithmetic kOperation, Operator kOperator>
Outcome<Value> Operate(const Value& left, const Value& right, const Value& precision) {
  const Precision chosen = PrecisionFrom(precision);
  if (BothNumbers(left, right)) return Calculate(kOperation, left, right, chosen);
  return Apply(kOperator, left, right);
}

// Applies Equals or Compare. Without a precision, numbers are compared as the operators compare them.
template <auto Comparison>
Value CompareIn(Context& /*context*/, Arguments arguments) {
  const Precision precision = PrecisionFrom(arguments[2]);
  if (arguments[2].IsNull() || !BothNumbers(arguments[0], arguments[1])) {
    return Comparison(arguments[0], arguments[1]);
  }
  return Comparison(InPrecision(arguments[0], precision), InPrecision(arguments[1], precision));
}

Value NullableEquals(Context& context, Arguments arguments) {
  return arguments[0].IsNull() || arguments[1].IsNull() ? Value() : CompareIn<Equals>(context, arguments);
}

Outcome<Value> FromText(const Value& value, const Locale& locale) {
  if (value.IsNull()) return value;
  if (!value.Is(Kind::kText)) return CannotConvert(value, KindName(Kind::kText));
  const std::string_view text = value.AsText();
  if (const std::optional<WrittenNumber> written = ReadNumber(text, locale.culture->numbers())) {
    if (Error misread = MisreadNumber(text, *written, locale)) return misread;
    if (Value number = written->ToNumber(); std::isfinite(number.AsNumber())) return number;
  }
  if (std::optional<Value> word = ReadNumberWord(text, locale.culture->numbers())) return std::move(*word);
  if (Outcome<Value> logical = TextToLogical(text); logical.ok()) return logical;
  if (text.find_first_of("0123456789") == std::string_view::npos) return value;
  // A time of day alone is taken as a duration, and not as a moment of today.
  if (text.contains(':')) {
    if (Outcome<Value> duration = TextToTemporal(text, Kind::kDuration, locale); duration.ok())
      return duration;
  }
  if (Outcome<Value> moment = TextToTemporal(text, Kind::kDateTime, locale); moment.ok()) return moment;
  return value;
}

Value Is(Context& /*context*/, Arguments arguments) {
  return arguments[1].AsType().Admits(arguments[0].kind());
}

Value As(Context& /*context*/, Arguments arguments) {
  AssertType(arguments[0], arguments[1].AsType());
  return arguments[0];
}

Value GetType(Context& /*context*/, Arguments arguments) { return TypeOf(arguments[0]); }
Value SetType(Context& /*context*/, Arguments arguments) { return ReplaceType(arguments[0], arguments[1]); }
Value GetMetadata(Context& /*context*/, Arguments arguments) { return arguments[0].Metadata(); }

Value ReplaceMetadata(Context& /*context*/, Arguments arguments) {
  AssertType(arguments[1], PrimitiveType(Kind::kRecord).AsType());
  return arguments[0].WithMetadata(arguments[1]);
}

Value RemoveMetadata(Context& /*context*/, Arguments arguments) {
  std::vector<std::pair<std::string, Lazy>> kept;
  if (!arguments[1].IsNull()) {
    std::vector<std::string> removed = NamesFrom(arguments[1]);
    std::sort(removed.begin(), removed.end());
    const Value metadata = arguments[0].Metadata();
    const Record& fields = metadata.AsRecord();
    for (size_t index = 0; index < fields.size(); ++index) {
      if (std::binary_search(removed.begin(), removed.end(), fields.name(index))) continue;
      kept.emplace_back(fields.name(index), fields.field(index));
    }
  }
  return arguments[0].WithMetadata(MakeRecord(std::move(kept)));
}

Value Unchanged(Context& /*context*/, Arguments arguments) { return arguments[0]; }

// Only a source's tables can have versions.
Value VersionIdentity(Context& /*context*/, Arguments arguments) {
  if (arguments[0].Is(Kind::kTable)) throw NotImplemented("Reading the versions of a table");
  return {};
}

Value Versions(Context& context, Arguments arguments) {
  VersionIdentity(context, arguments);
  throw ExpressionError("The value does not support versioning.", arguments[0]);
}

void AddArithmetic(Library& library) {
  library.Constant("Precision.Double", static_cast<int>(Precision::kDouble),
                   "Calculate in binary floating point, as the operators do.");
  library.Constant("Precision.Decimal", static_cast<int>(Precision::kDecimal),
                   "Calculate in decimal, to 28 or 29 digits.");
  library.Scalar<Operate<Arithmetic::kAdd, Operator::kAdd>>(
      {"Value.Add(value1 as any, value2 as any, optional precision as nullable number) as any",
       "`value1 + value2`, with numbers in the given precision."});
  library.Scalar<Operate<Arithmetic::kSubtract, Operator::kSubtract>>(
      {"Value.Subtract(value1 as any, value2 as any, optional precision as nullable number) as any",
       "`value1 - value2`, with numbers in the given precision."});
  library.Scalar<Operate<Arithmetic::kMultiply, Operator::kMultiply>>(
      {"Value.Multiply(value1 as any, value2 as any, optional precision as nullable number) as any",
       "`value1 * value2`, with numbers in the given precision."});
  library.Scalar<Operate<Arithmetic::kDivide, Operator::kDivide>>(
      {"Value.Divide(value1 as any, value2 as any, optional precision as nullable number) as any",
       "`value1 / value2`, with numbers in the given precision."});
  library.Function(
      {"Value.Compare(value1 as any, value2 as any, optional precision as nullable number) as number",
       "-1, 0 or 1, as `value1` sorts before, with or after `value2`.", Trait::kCheap},
      CompareIn<Compare>);
  library.Function(
      {"Value.Equals(value1 as any, value2 as any, optional precision as nullable number) as logical",
       "`value1 = value2`, with numbers in the given precision.", Trait::kCheap},
      CompareIn<Equals>);
  library.Function({"Value.NullableEquals(value1 as any, value2 as any, optional precision as nullable "
                    "number) as nullable logical",
                    "As Value.Equals, but null if either value is null.", Trait::kCheap},
                   NullableEquals);
}

void AddTypesAndMetadata(Library& library) {
  library.Scalar<FromText>({"Value.FromText(text as any, optional culture as nullable text) as any",
                            "Reads text as a number, logical, duration or datetime if it is one. Blank text "
                            "gives null, and other text stays."});
  library.Function({"Value.Is(value as any, type as type) as logical",
                    "`value is type`, for a type that is computed.", Trait::kCheap},
                   Is);
  library.Function({"Value.As(value as any, type as type) as any",
                    "`value as type`, for a type that is computed.", Trait::kCheap},
                   As);
  library.Function(
      {"Value.Type(value as any) as type", "The type ascribed to a value, or else its own.", Trait::kCheap},
      GetType);
  library.Function(
      {"Value.ReplaceType(value as any, type as type) as any",
       "Ascribes a type of the same shape. Fields and columns take its names; contents are not checked."},
      SetType);
  library.Function({"Value.Metadata(value as any) as any", "The value's metadata record, which may be empty.",
                    Trait::kCheap},
                   GetMetadata);
  library.Function({"Value.ReplaceMetadata(value as any, metaValue as any) as any",
                    "The value with this record as all of its metadata.", Trait::kCheap},
                   ReplaceMetadata);
  library.Function({"Value.RemoveMetadata(value as any, optional metaValue as any) as any",
                    "The value without the named metadata fields, or without any.", Trait::kCheap},
                   RemoveMetadata);
}

// In Power Query these are hints to query folding, and do not change a result.
void AddFoldingHints(Library& library) {
  library.Function(
      {"Value.Optimize(value as any) as any", "The value itself: a hint that changes no result."}, Unchanged);
  library.Function({"Value.ViewError(errorRecord as record) as record",
                    "The error record itself: a hint for views that changes no result."},
                   Unchanged);
  library.Function({"Value.ViewFunction(function as function) as function",
                    "The function itself: a hint for views that changes no result."},
                   Unchanged);
}

}  // namespace

void AddValueLibrary(Library& library) {
  AddArithmetic(library);
  AddTypesAndMetadata(library);
  AddFoldingHints(library);
  library.Function({"Value.Versions(value as any) as table",
                    "An error, for a value that has no versions. Not implemented for tables."},
                   Versions);
  library.Function({"Value.VersionIdentity(value as any) as any",
                    "Null, for a value that has no versions. Not implemented for tables."},
                   VersionIdentity);
}

}  // namespace pqflow
