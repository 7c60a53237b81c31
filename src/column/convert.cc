// column/convert.cc: converts a column by a quick loop, with the general rule for the cells that it declines.
#include "column/convert.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "column/builder.h"
#include "column/convert_quick.h"
#include "column/text_key.h"
#include "value/convert_number.h"
#include "value/number_digits.h"
#include "value/number_parse.h"
#include "value/number_symbols.h"
#include "value/number_text.h"
#include "value/temporal_quick.h"

namespace pqflow {
namespace {

bool KeepsEveryNumber(Claim claim) { return claim == Claim::kNone || claim == Claim::kPercentage; }

// Whether every value in this storage is already of the type.
bool AlreadyIs(Storage storage, const Type& type) {
  switch (storage) {
    case Storage::kLogical:
      return type.kind == Kind::kLogical;
    case Storage::kDouble:
      return type.kind == Kind::kNumber && (KeepsEveryNumber(type.claim) || type.claim == Claim::kDouble);
    case Storage::kInteger:
      return type.kind == Kind::kNumber && (KeepsEveryNumber(type.claim) || type.claim == Claim::kInt64);
    case Storage::kText:
      return type.kind == Kind::kText;
    case Storage::kTime:
      return type.kind == Kind::kTime;
    case Storage::kDate:
      return type.kind == Kind::kDate;
    case Storage::kDateTime:
      return type.kind == Kind::kDateTime;
    case Storage::kDuration:
      return type.kind == Kind::kDuration;
    case Storage::kBoxed:
      break;
  }
  return false;
}

// False for a number in a form that the vector's storage cannot hold.
bool Store(const Lazy& cell, Vector& vector, size_t index) {
  if (cell.is_error()) {
    vector.SetError(index, cell.error());
    return true;
  }
  const Value& value = cell.value();
  if (value.IsNull()) {
    vector.SetNull(index);
  } else if (vector.storage == Storage::kLogical) {
    vector.values<bool>()[index] = value.AsLogical();
  } else if (vector.storage == Storage::kDouble) {
    if (value.number_form() != NumberForm::kDouble) return false;
    vector.values<double>()[index] = value.AsNumber();
  } else {
    vector.values<int64_t>()[index] = value.Is(Kind::kNumber) ? value.integer() : value.AsMoment().ticks;
  }
  return true;
}

// These two take what is too long for the readers of convert_quick.h, or has an exponent.
bool ReadLongInteger(TextView text, IntegerRange range, int64_t& whole) {
  const char* end = text.data + text.size;
  const auto result = fast_float::from_chars(text.data, end, whole);
  return result.ec == std::errc() && result.ptr == end && whole >= range.least && whole <= range.most;
}

bool ReadLongDouble(TextView text, char separator, double& number) {
  const char* end = text.data + text.size;
  const fast_float::parse_options options(fast_float::chars_format::general, separator);
  const auto result = fast_float::from_chars_advanced(text.data, end, number, options);
  number += 0.0;  // Turns -0 into 0.
  return result.ec == std::errc() && result.ptr == end && std::abs(number) < kMaxExactDouble;
}

// Digits in groups, such as -1,234.50, as a whole number and the power of ten to divide it by.
bool ReadGrouped(std::string_view text, const NumberSymbols& symbols, int64_t& whole, double& scale) {
  const bool negative = text.starts_with('-');
  const auto take = [&](const std::string& symbol) {
    const bool found =
        !symbol.empty() && text[0] == symbol[0] && (symbol.size() == 1 || text.starts_with(symbol));
    if (found) text.remove_prefix(symbol.size());
    return found;
  };
  int digits = 0;
  const auto take_digits = [&] {
    int count = 0;
    for (; !text.empty() && static_cast<uint8_t>(text[0] - '0') < 10 && digits < kSafeDoubleDigits;
         ++count, ++digits) {
      whole = whole * 10 + (text[0] - '0');
      text.remove_prefix(1);
    }
    return count;
  };
  text.remove_prefix(negative ? 1 : 0);
  whole = 0;
  int places = 0;
  if (take_digits() == 0) return false;
  const bool may_group = digits <= 3 && whole != 0;
  while (!text.empty()) {
    if (take(symbols.decimal)) {
      places = take_digits();
      break;
    }
    if (!may_group || !take(symbols.group) || take_digits() != 3) return false;
  }
  scale = kPowersOfTen[places];
  whole = negative ? -whole : whole;
  return text.empty();
}

// The commonest spelling of a datetime, in fixed places.
bool ReadIsoDateTime(std::string_view text, int64_t& ticks) {
  uint64_t time = 0;
  if (text.size() != 19 || (text[10] != ' ' && text[10] != 'T') || !QuickIsoDate(text.substr(0, 10), ticks) ||
      !quick::ReadPairs(text.data() + 11, "00:00:00", time)) {
    return false;
  }
  const uint32_t hour = quick::Byte(time, 0);
  const uint32_t minute = quick::Byte(time, 3);
  const uint32_t second = quick::Byte(time, 6);
  ticks += ((hour * 60 + minute) * 60 + second) * kTicksPerSecond;
  return hour < 24 && minute < 60 && second < 60;
}

bool HasLeadingZero(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() > 1 && text[0] == '0' && static_cast<uint8_t>(text[1] - '0') < 10;
}

// The rows of `column` that share these cells of its vector.
std::vector<RowIndex> RowsOfCells(const Column& column, const std::vector<RowIndex>& cells) {
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; !cells.empty() && row < column.size(); ++row) {
    if (std::ranges::binary_search(cells, column.Index(row))) rows.push_back(row);
  }
  return rows;
}

// Converts the cells of one vector.
class Converter {
 public:
  Converter(const Vector& input, const Value& type, const Locale& locale)
      : input_(input), type_value_(type), type_(type.AsType()), locale_(locale) {}

  Column Run() {
    Column quick = TryQuickly();
    if (!quick.absent()) return quick;
    altered = {};
    ColumnBuilder builder(input_.size);
    for (size_t index = 0; index < input_.size; ++index) builder.Append(ConvertCell(index));
    return builder.Finish();
  }

  AlteredRows altered;

 private:
  struct Failure {
    TextKey key;
    TextView text;
    Error error;
  };

  Lazy ConvertCell(size_t index) {
    if (input_.storage == Storage::kText && input_.state(index) == CellState::kValue) {
      Lazy result = ConvertTextCell(Texts()[index]);
      if (type_.kind == Kind::kNumber && result.is_value())
        NoteAltered(index, Texts()[index], result.value());
      return result;
    }
    Lazy cell = input_.At(index);
    if (cell.IsPending()) {
      return Defer([cell = std::move(cell), type = type_value_, locale = locale_] {
        return Convert(cell.Force(), type.AsType(), locale).OrThrow();
      });
    }
    const Lazy& settled = cell.Settle();
    if (settled.is_error()) return settled;
    Outcome<Value> result = Convert(settled.value(), type_, locale_);
    if (type_.kind == Kind::kNumber && result.ok()) NoteAltered(index, settled.value(), *result);
    return result;
  }

  void NoteAltered(RowIndex index, Value cell, const Value& number) {
    if (number.IsNull()) return;
    if (cell.Is(Kind::kText) && HasLeadingZero(cell.AsText())) altered.lost_zeros.push_back(index);
    if (!IntegerRangeOf(type_.claim)) return;
    if (cell.Is(Kind::kText)) cell = ParseNumber(cell.AsText(), locale_.culture->numbers()).value_or(Value());
    if (cell.Is(Kind::kNumber) && cell.AsNumber() != number.AsNumber()) altered.rounded.push_back(index);
  }

  // A column often repeats a few placeholders such as "n/a", whose cells can then share their errors.
  const Error* KnownFailure(TextView text) const {
    for (const Failure& failure : failures_) {
      if (failure.key == TextKey::OfStart(text) &&
          (TextKey::IsShort(text) || failure.text.view() == text.view()))
        return &failure.error;
    }
    return nullptr;
  }

  bool IsNoNumber(TextView text) const {
    const NumberSymbols& symbols = locale_.culture->numbers();
    return !ReadNumber(text, symbols) && !ReadNumberWord(text, symbols);
  }

  Lazy ConvertTextCell(TextView text) {
    constexpr size_t kMaxFailures = 8;
    if (const Error* error = KnownFailure(text)) return *error;
    if (type_.kind == Kind::kNumber && unreadable_ >= kExplainedFailures && IsNoNumber(text)) {
      Error error = unexplained_;
      error.Edit().detail = text;
      return error;
    }
    Outcome<Value> outcome = ConvertText(text, type_, locale_);
    if (!outcome.ok() && type_.kind == Kind::kNumber && IsNoNumber(text) &&
        ++unreadable_ == kExplainedFailures) {
      unexplained_ = outcome.error().WithHint({});
      unexplained_.Edit().value.clear();
    }
    if (!outcome.ok()) {
      if (failures_.size() == kMaxFailures) failures_.pop_back();
      failures_.push_back({TextKey::OfStart(text), text, outcome.error()});
    }
    return outcome;
  }

  std::span<const TextView> Texts() const { return {input_.values<TextView>(), input_.size}; }

  // Fills in these cells by `quick`, or else by the general rule. A null or an error comes to `quick` as zero
  // or empty text, and must be declined.
  template <class From, class To, class Quick>
  Column Fill(Ref<Vector> output, RowIndices rows, const Quick& quick) {
    const From* from = input_.values<From>();
    To* to = output->values<To>();
    for (const RowIndex row : rows) {
      if constexpr (std::is_same_v<From, TextView>) {
        if (from[row].empty() && input_.state(row) != CellState::kError) {
          output->SetNull(row);
          continue;
        }
        if (const Error* error = from[row].empty() ? nullptr : KnownFailure(from[row])) {
          output->SetError(row, *error);
          continue;
        }
      }
      if (!quick(from[row], to[row])) {
        if (!Store(ConvertCell(row), *output, row)) return {};
      } else if constexpr (std::is_same_v<From, TextView>) {
        if (type_.kind == Kind::kNumber && HasLeadingZero(from[row])) altered.lost_zeros.push_back(row);
      }
    }
    return output;
  }
  template <class From, class To, class Quick>
  Column FillAll(Storage storage, const Quick& quick) {
    return Fill<From, To>(Make<Vector>(storage, input_.size), RowRange(0, input_.size), quick);
  }

  Column TextToIntegers(IntegerRange range) {
    const auto output = Make<Vector>(Storage::kInteger, input_.size);
    return Fill<TextView, int64_t>(output, ReadPlainIntegers(Texts(), range, output->values<int64_t>()),
                                   [&](TextView text, int64_t& whole) {
                                     double scale = 0;
                                     if (!ReadGrouped(text, locale_.culture->numbers(), whole, scale))
                                       return ReadLongInteger(text, range, whole);
                                     return scale == 1 && whole >= range.least && whole <= range.most;
                                   });
  }

  Column TextToDoubles() {
    const NumberSymbols& symbols = locale_.culture->numbers();
    PlainDecimals style{.separator = symbols.decimal.front()};
    if (type_.claim == Claim::kCurrency) {
      style.magnitude_limit = INT64_MAX / 10'000;
      style.most_scale = kPowersOfTen[kCurrencyPlaces];
    }
    const bool nearest_will_do = type_.claim != Claim::kCurrency && type_.claim != Claim::kDecimal;
    const auto output = Make<Vector>(Storage::kDouble, input_.size);
    return Fill<TextView, double>(output, ReadPlainDecimals(Texts(), style, output->values<double>()),
                                  [&](TextView text, double& number) {
                                    int64_t whole = 0;
                                    double scale = 0;
                                    if (ReadGrouped(text, symbols, whole, scale) &&
                                        std::abs(whole) < style.magnitude_limit &&
                                        scale <= style.most_scale) {
                                      number = static_cast<double>(whole) / scale;
                                      return true;
                                    }
                                    return nearest_will_do && ReadLongDouble(text, style.separator, number);
                                  });
  }

  Column TextToMoments(Kind kind) {
    if (kind == Kind::kTime) return FillAll<TextView, int64_t>(Storage::kTime, QuickTime);
    const DateLayout layout = DateLayoutOf(*locale_.culture);
    if (kind == Kind::kDateTime) {
      return FillAll<TextView, int64_t>(Storage::kDateTime, [layout](TextView text, int64_t& ticks) {
        return ReadIsoDateTime(text, ticks) || QuickDateTime(text, layout, ticks);
      });
    }
    const auto output = Make<Vector>(Storage::kDate, input_.size);
    return Fill<TextView, int64_t>(
        output, ReadPlainDates(Texts(), layout, output->values<int64_t>()),
        [layout](TextView text, int64_t& ticks) { return QuickDate(text, layout, ticks); });
  }

  Column TextToLogicals() {
    return FillAll<TextView, bool>(Storage::kLogical, [](std::string_view text, bool& logical) {
      logical = text == "true" || text == "TRUE" || text == "True";
      return logical || text == "false" || text == "FALSE" || text == "False";
    });
  }

  Column DoublesToIntegers(IntegerRange range) {
    const bool only_values = input_.states.empty();
    return FillAll<double, int64_t>(Storage::kInteger, [range, only_values](double number, int64_t& whole) {
      if (!(std::abs(number) < kMaxExactDouble)) return false;
      whole = static_cast<int64_t>(number);
      return static_cast<double>(whole) == number && whole >= range.least && whole <= range.most &&
             (only_values || whole != 0);
    });
  }

  template <class Number>
  Column NumbersToTexts() {
    const NumberSymbols& symbols = locale_.culture->numbers();
    ColumnBuilder builder(input_.size);
    std::array<char, 20> digits{};
    for (size_t index = 0; index < input_.size; ++index) {
      const Number number = input_.values<Number>()[index];
      if (input_.state(index) != CellState::kValue) {
        builder.Append(input_.At(index));
      } else if (std::is_integral_v<Number> ||
                 (std::abs(number) < kMaxExactDouble && number == std::trunc(number))) {
        const char* end = std::to_chars(digits.begin(), digits.end(), static_cast<int64_t>(number)).ptr;
        builder.AppendText({digits.data(), end});
      } else {
        builder.AppendText(NumberToText(number, symbols));
      }
    }
    return builder.Finish();
  }

  // Absent if there is no quick loop, or if its storage cannot hold some result.
  Column TryQuickly() {
    const std::optional<IntegerRange> range = IntegerRangeOf(type_.claim);
    if (input_.storage == Storage::kDouble && range) return DoublesToIntegers(*range);
    if (type_.kind == Kind::kText && input_.storage == Storage::kDouble) return NumbersToTexts<double>();
    if (type_.kind == Kind::kText && input_.storage == Storage::kInteger) return NumbersToTexts<int64_t>();
    if (input_.storage != Storage::kText) return {};
    if (range) return TextToIntegers(*range);
    const Kind kind = *type_.kind;
    if (kind == Kind::kNumber && type_.claim != Claim::kSingle) return TextToDoubles();
    if (kind == Kind::kLogical) return TextToLogicals();
    if (kind == Kind::kTime || kind == Kind::kDate || kind == Kind::kDateTime) return TextToMoments(kind);
    return {};
  }

  const Vector& input_;
  const Value& type_value_;
  const Type& type_;
  const Locale& locale_;
  std::vector<Failure> failures_;
  // Wording a hint costs many times what reading a number does, so only a batch's first failures get one.
  static constexpr size_t kExplainedFailures = 64;
  size_t unreadable_ = 0;
  Error unexplained_;
};

}  // namespace

Column ConvertColumn(const Column& column, const Value& type, const Locale& locale, AlteredRows* altered) {
  if (!type.AsType().kind || AlreadyIs(column.storage(), type.AsType())) return column;
  const Column cells = column.DistinctCells().Flatten();
  Converter converter(cells.vector(), type, locale);
  Column converted = column.WithDistinctCells(converter.Run());
  if (altered == nullptr) return converted;
  *altered = std::move(converter.altered);
  if (column.constant() || cells.size() < column.size())
    *altered = {RowsOfCells(column, altered->rounded), RowsOfCells(column, altered->lost_zeros)};
  return converted;
}

}  // namespace pqflow
