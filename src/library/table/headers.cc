// Moving names between a table's header and its first row.
#include <set>

#include "library/arguments.h"
#include "library/table/table_functions.h"
#include "table/later_headers.h"
#include "table/operators.h"
#include "table/scan.h"
#include "value/convert.h"
#include "value/list.h"

namespace pqflow {
namespace {

std::optional<std::string> HeaderText(const Lazy& cell, bool all_scalars, const Locale& locale) {
  const Lazy& settled = cell.Settle();
  if (settled.is_error()) return std::nullopt;
  const Value& value = settled.value();
  const bool promoted = value.Is(Kind::kText) || value.Is(Kind::kNumber) ||
                        (all_scalars && !value.IsNull() && value.kind() < Kind::kText);
  return promoted ? std::optional(ToText(value, locale).OrThrow().AsString()) : std::nullopt;
}

Value PromoteHeaders(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const Value all_scalars = Option(arguments[1], "PromoteAllScalars");
  const Locale locale = context.LocaleFor(Option(arguments[1], "Culture"));
  const Batch first = PeekFirst(*input, 1);
  if (first.rows == 0) return input;
  std::vector<std::string> names;
  std::set<std::string> taken;
  size_t repeats = 0;  // One count for all the names, as in Power Query: a, a_1, b, b_2.
  for (size_t column = 0; column < input->width(); ++column) {
    const std::string wanted =
        HeaderText(first.columns[column].At(0), !all_scalars.IsNull() && all_scalars.AsLogical(), locale)
            .value_or(Format("Column{}", column + 1));
    std::string name = wanted;
    while (!taken.insert(name).second) name = Format("{}_{}", wanted, ++repeats);
    names.push_back(std::move(name));
  }
  const Value type = TableType(MakeNames(std::move(names)), input->schema().types);
  return NoteLaterHeaders(Retype(SliceRows(input, 1), type), first.origin);
}

Value DemoteHeaders(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const Value type = TableTypeFrom({}, input->width());
  const std::vector<std::string>& names = input->names().all();
  return Combine(context, {FromCells(context, type, {{names.begin(), names.end()}}), Retype(input, type)});
}

}  // namespace

void AddHeaders(Library& library) {
  library.Function(
      {"Table.PromoteHeaders(table as table, optional options as nullable record) as table",
       "Makes the first row's texts and numbers the column names. Options: PromoteAllScalars and Culture."},
      PromoteHeaders);
  library.Function({"Table.DemoteHeaders(table as table) as table", "Makes the column names the first row."},
                   DemoteHeaders);
}

}  // namespace pqflow
