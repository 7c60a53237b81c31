// library/number/operations.cc: signs, whole division, bits and random numbers.
#include <cmath>
#include <memory>
#include <random>

#include "column/scalar.h"
#include "library/number/number_functions.h"
#include "value/decimal.h"
#include "value/number_digits.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

Value Abs(const Value& number) {
  if (number.IsNull()) return number;
  if (number.number_form() == NumberForm::kDouble) return std::abs(number.AsNumber());
  if (number.AsNumber() >= 0) return number.Plain();
  if (number.number_form() == NumberForm::kInteger && number.integer() != INT64_MIN) {
    return Value::Integer(-number.integer());
  }
  const Decimal exact = ExactDecimal(number).value();
  return Decimal{-exact.mantissa, exact.scale};
}

double Sign(double number) {
  return std::isnan(number) ? number : static_cast<int>(number > 0) - static_cast<int>(number < 0);
}

bool IsNaN(double number) { return std::isnan(number); }
bool IsEven(int64_t number) { return number % 2 == 0; }
bool IsOdd(int64_t number) { return number % 2 != 0; }

template <Arithmetic kOperation>
Value Divide(const Value& dividend, const Value& divisor, const Value& precision) {
  if (dividend.IsNull() || divisor.IsNull()) return {};
  return Calculate(kOperation, dividend, divisor, PrecisionFrom(precision));
}

int64_t BitwiseAnd(int64_t left, int64_t right) { return left & right; }
int64_t BitwiseOr(int64_t left, int64_t right) { return left | right; }
int64_t BitwiseXor(int64_t left, int64_t right) { return left ^ right; }
// As in .NET, only the low six bits of a shift count matter.
int64_t ShiftLeft(int64_t bits, int64_t count) { return bits << (count & 63); }
int64_t ShiftRight(int64_t bits, int64_t count) { return bits >> (count & 63); }
Value BitwiseNot(const Value& bits) { return bits.IsNull() ? bits : Value::Integer(~bits.AsInt64()); }

double RandomFraction() {
  PQFLOW_THREAD_LOCAL const auto generator =
      std::make_unique<std::mt19937_64>(uint64_t{std::random_device()()} << 32 | std::random_device()());
  return std::uniform_real_distribution<double>()(*generator);
}

Value Random(Context& /*context*/, Arguments /*arguments*/) { return RandomFraction(); }

Value RandomBetween(Context& /*context*/, Arguments arguments) {
  return std::lerp(arguments[0].AsNumber(), arguments[1].AsNumber(), RandomFraction());
}

}  // namespace

void AddNumberOperations(Library& library) {
  library.Scalar<Abs>(
      {"Number.Abs(number as nullable number) as nullable number", "The number without its sign."});
  library.Scalar<Sign>({"Number.Sign(number as nullable number) as nullable number",
                        "-1, 0 or 1, as the number is below, at or above zero."});
  library.Scalar<IsNaN>({"Number.IsNaN(number as number) as logical", "Whether the number is #nan."});
  library.Scalar<IsEven>(
      {"Number.IsEven(number as number) as logical", "Whether a whole number is a multiple of two."});
  library.Scalar<IsOdd>(
      {"Number.IsOdd(number as number) as logical", "Whether a whole number is not a multiple of two."});
  library.Scalar<Divide<Arithmetic::kIntegerDivide>>(
      {"Number.IntegerDivide(number1 as nullable number, number2 as nullable number, optional precision as "
       "nullable number) as nullable number",
       "The quotient without its fraction."});
  library.Scalar<Divide<Arithmetic::kRemainder>>(
      {"Number.Mod(number as nullable number, divisor as nullable number, optional precision as nullable "
       "number) as nullable number",
       "What whole division leaves over. It has the sign of `number`."});

  library.Scalar<BitwiseAnd>(
      {"Number.BitwiseAnd(number1 as nullable number, number2 as nullable number) as nullable number",
       "The bits set in both 64-bit integers."});
  library.Scalar<BitwiseOr>(
      {"Number.BitwiseOr(number1 as nullable number, number2 as nullable number) as nullable number",
       "The bits set in either 64-bit integer."});
  library.Scalar<BitwiseXor>(
      {"Number.BitwiseXor(number1 as nullable number, number2 as nullable number) as nullable number",
       "The bits set in just one of two 64-bit integers."});
  library.Scalar<BitwiseNot>(
      {"Number.BitwiseNot(number as any) as any", "A 64-bit integer with every bit flipped."});
  library.Scalar<ShiftLeft>(
      {"Number.BitwiseShiftLeft(number1 as nullable number, number2 as nullable number) as nullable number",
       "Moves a 64-bit integer's bits `number2` places up."});
  library.Scalar<ShiftRight>(
      {"Number.BitwiseShiftRight(number1 as nullable number, number2 as nullable number) as nullable number",
       "Moves a 64-bit integer's bits `number2` places down, keeping its sign."});

  library.Function({"Number.Random() as number", "A new random number from 0 up to 1.", Trait::kVolatile},
                   Random);
  library.Function({"Number.RandomBetween(bottom as number, top as number) as number",
                    "A new random number, not only whole, from `bottom` up to `top`.", Trait::kVolatile},
                   RandomBetween);
}

}  // namespace pqflow
