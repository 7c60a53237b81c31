// One column into several, and several into one.
#include <algorithm>

#include "column/batch_function.h"
#include "column/builder.h"
#include "column/list_cells.h"
#include "column/storage.h"
#include "eval/loss_report.h"
#include "library/arguments.h"
#include "library/table/table_functions.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/list.h"

namespace pqflow {
namespace {

constexpr int kExtraValuesIgnore = 2;

// The item at `index` of each list, if that needs no computing.
Column KnownItems(const Column& lists, size_t index) {
  if (Column items = ItemOfEach(lists, index, /*missing_is_null=*/true); !items.absent()) return items;
  ColumnBuilder items(lists.size());
  for (size_t row = 0; row < lists.size(); ++row) {
    const Lazy cell = lists.At(row);
    const Value list = cell.IsPending() ? Value() : cell.Settle().value();
    items.Append(list.Is(Kind::kList) && list.AsList().KnownCount() > index ? *list.AsList().At(index)
                                                                            : Lazy());
  }
  return items.Finish();
}

// Counts the rows whose lists go on beyond `width` parts.
void CountLongLists(const Context& context, const Batch& batch, int source, size_t width) {
  const Column beyond = KnownItems(batch.columns[source], width);
  std::optional<Loss> loss;
  for (size_t row = 0; row < batch.rows; ++row) {
    if (StateAt(beyond, row) == CellState::kNull) continue;
    const Lazy part = beyond.At(row);
    if (!part.is_value() || !part.value().Is(Kind::kText) || part.value().AsText().empty()) continue;
    if (loss) {
      ++loss->count;
      continue;
    }
    const Error error = DataFormatError(
        "A text has more parts than there are columns, and the rest are left out.", part.value());
    loss = {LossRule::kLongRows, batch.Locate(error, row, {})};
  }
  if (loss) context.losses->Record(*loss);
}

Value SplitColumn(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const int source = input->ColumnIndex(arguments[1].AsText());
  std::vector<OutputColumn> columns = KeepColumns(*input);
  columns[source].compute = [source, splitter = BatchFunction::OfCells(context, arguments[2])](
                                const Batch& batch) { return splitter(batch.columns[source]); };
  const PlanRef lists = Project(input, Format("Split {}", columns[source].name), columns);

  std::vector<std::string> names;
  if (arguments[3].IsNull() || arguments[3].Is(Kind::kNumber)) {
    Value count = arguments[3];
    if (count.IsNull()) {
      const Batch first = PeekFirst(*lists, 1);
      count = first.rows == 0 ? 1 : first.columns[source].At(0).Force().AsList().Count();
    }
    const size_t width = TableTypeFrom(count, 0).AsType().types.size();
    for (size_t number = 1; number <= width; ++number)
      names.push_back(Format("{}.{}", input->names()[source], number));
  } else {
    names = NamesFrom(arguments[3]);
  }

  const Value& filler = arguments[4];
  const int extra = arguments[5].IsNull() ? kExtraValuesIgnore : arguments[5].AsInt32();
  const Value& item = arguments[2].AsFunction().type().AsType().result.AsType().item;
  std::vector<OutputColumn> parts;
  for (size_t index = 0; index < names.size(); ++index) {
    const auto part = [index, width = names.size(), filler, extra](const Value& list) -> Lazy {
      if (extra == kExtraValuesIgnore) return list.AsList().At(index).value_or(filler);
      return SpreadValues(list, width, filler, extra)[index];
    };
    const bool typed = !item.IsNull() && (filler.IsNull() || item.AsType().Admits(filler.kind())) &&
                       (extra != 0 || index + 1 < names.size());
    const auto compute = [=, &context,
                          counts = arguments[5].IsNull() && index + 1 == names.size()](const Batch& batch) {
      if (counts) CountLongLists(context, batch, source, index + 1);
      const Column& cells = batch.columns[source];
      const Column items = extra == kExtraValuesIgnore ? ItemOfEach(cells, index, filler.IsNull()) : Column();
      return items.absent() ? MapCells(cells, part) : items;
    };
    parts.push_back({names[index], typed ? Nullable(item) : AnyType(), {source}, compute});
  }
  columns = KeepColumns(*lists);
  columns.insert(columns.erase(columns.begin() + source), parts.begin(), parts.end());
  return Project(lists, "Spread the parts over columns", std::move(columns));
}

// `combined` takes the place of the last column in its list, wherever that stands, and the others go.
Value Merge(const PlanRef& input, OutputColumn combined) {
  const ColumnMask merged = WithColumns(input->NoColumns(), combined.reads);
  const auto last = combined.reads.empty() ? merged.end() : merged.begin() + combined.reads.back();
  const ptrdiff_t place = std::count(merged.begin(), last, false);
  const std::string label = Format("Combine columns into {}", combined.name);
  std::vector<OutputColumn> columns = KeepColumns(*input);
  std::erase_if(columns, [&](const OutputColumn& column) { return merged[column.reads[0]]; });
  columns.insert(columns.begin() + place, std::move(combined));
  return Project(input, label, std::move(columns));
}

Value CombineColumns(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const std::vector<int> sources = ColumnIndices(*input, NamesFrom(arguments[1]));
  const auto combine = [sources,
                        combiner = BatchFunction::OfCells(context, arguments[2])](const Batch& batch) {
    const Column lists = RowsAsLists(batch, sources);
    const bool waits = std::any_of(sources.begin(), sources.end(),
                                   [&](int source) { return HasPending(batch.columns[source]); });
    return combiner(waits ? AsPending(lists) : lists);
  };
  return Merge(input,
               {arguments[3].AsString(), arguments[2].AsFunction().type().AsType().result, sources, combine});
}

Value CombineColumnsToRecord(Context& /*context*/, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const NamesRef names = MakeNames(NamesFrom(arguments[2]));
  const std::vector<int> sources = ColumnIndices(*input, names->all());
  std::vector<Value> types;
  types.reserve(sources.size());
  for (const int source : sources) types.push_back(input->schema().types[source]);
  return Merge(input, {arguments[1].AsString(), RecordType(names, std::move(types)), sources,
                       [sources, names](const Batch& batch) {
                         return MapCells(RowsAsLists(batch, sources), [names](const Value& cells) -> Lazy {
                           return MakeRecord(names, cells.AsList().Items());
                         });
                       }});
}

}  // namespace

void AddColumnSplitting(Library& library) {
  library.Function(
      {"Table.SplitColumn(table as table, sourceColumn as text, splitter as function, optional "
       "columnNamesOrNumber as any, optional default as any, optional extraColumns as any) as table",
       "Replaces a column by the parts that `splitter` makes. Without names or a count, the first row "
       "decides how many."},
      SplitColumn);
  library.Function({"Table.CombineColumns(table as table, sourceColumns as list, combiner as function, "
                    "column as text) as table",
                    "Replaces some columns by one: `combiner` of the list of their cells. It stands where "
                    "the last of them did."},
                   CombineColumns);
  library.Function({"Table.CombineColumnsToRecord(table as table, newColumnName as text, sourceColumns as "
                    "list, optional options as nullable record) as table",
                    "Replaces some columns by one that holds a record of their cells."},
                   CombineColumnsToRecord);
}

}  // namespace pqflow
