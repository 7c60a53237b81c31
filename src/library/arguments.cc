#include "library/arguments.h"

#include "value/list.h"
#include "value/type.h"

namespace pqflow {

std::vector<std::string> NamesFrom(const Value& names) {
  if (names.Is(Kind::kText)) return {names.AsString()};
  std::vector<std::string> all;
  for (const Lazy& name : names.AsList()) all.push_back(name.Force().AsString());
  return all;
}

std::vector<std::vector<Value>> OperationsFrom(const Value& operations, size_t least, size_t most) {
  std::vector<Value> items = operations.AsList().Values();
  if (!items.empty() && !items[0].Is(Kind::kList)) items = {operations};
  std::vector<std::vector<Value>> all;
  for (const Value& item : items) {
    all.push_back(item.AsList().Values());
    if (all.back().size() < least || all.back().size() > most) {
      const std::string expected = least == most ? Format("{}", least) : Format("{} to {}", least, most);
      throw ExpressionError(Format("We expected each operation to be a list of {} values.", expected), item);
    }
  }
  return all;
}

size_t CountFrom(const Value& count, std::string_view parameter) {
  const int64_t number = count.AsInt64();
  if (number < 0) throw ArgumentOutOfRange(parameter, count);
  return number;
}

MissingField MissingFieldFrom(const Value& mode) {
  const int number = mode.IsNull() ? 0 : mode.AsInt32();
  if (number < 0 || number > static_cast<int>(MissingField::kUseNull))
    throw ArgumentOutOfRange("missingField", mode);
  return static_cast<MissingField>(number);
}

Value TableTypeFrom(const Value& columns, size_t default_count) {
  constexpr size_t kMaxColumns = 1'000'000;
  if (columns.Is(Kind::kType)) {
    const Type& type = columns.AsType();
    if (type.kind != Kind::kTable) throw ExpressionError("We expected a table type.", columns);
    if (type.names) return NonNullable(columns);
  } else if (!columns.IsNull() && !columns.Is(Kind::kNumber)) {
    columns.AsList();
    return TableType(MakeNames(NamesFrom(columns)));
  }
  const size_t count = columns.Is(Kind::kNumber) ? CountFrom(columns, "columns") : default_count;
  if (count > kMaxColumns)
    throw Fault{ExpressionError("A table cannot have more than 1,000,000 columns.", count)};
  std::vector<std::string> names;
  names.reserve(count);
  for (size_t number = 1; number <= count; ++number) names.push_back(Format("Column{}", number));
  return TableType(MakeNames(std::move(names)));
}

}  // namespace pqflow
