// Tables made from lists, records and other tables.
#include <algorithm>

#include "column/builder.h"
#include "column/list_cells.h"
#include "column/record_cells.h"
#include "library/arguments.h"
#include "library/table/left_out_fields.h"
#include "library/table/table_functions.h"
#include "library/text/whole_splitter.h"
#include "table/held_rows.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/scheduler.h"
#include "table/stages.h"
#include "value/list.h"

namespace pqflow {
namespace {

using RowMaker = std::function<std::vector<Lazy>(const Value&)>;
// The same for one column of the table and many items; absent where it cannot be done so.
using ColumnMaker = std::function<Column(const Column& items, size_t column)>;

constexpr int kExtraValuesList = 0;
constexpr int kExtraValuesError = 1;

Batch RowsOf(const Column& items, const RowMaker& cells, const ColumnMaker& columns, ColumnMask wanted) {
  Batch batch{items.size(), std::vector<Column>(wanted.size())};
  for (size_t column = 0; columns && column < wanted.size(); ++column) {
    if (!wanted[column]) continue;
    batch.columns[column] = columns(items, column);
    wanted[column] = batch.columns[column].absent();
  }
  std::vector<ColumnBuilder> builders(wanted.size(), ColumnBuilder(items.size()));
  const bool any_wanted = std::ranges::contains(wanted, true);
  for (size_t row = 0; any_wanted && row < items.size(); ++row) {
    std::vector<Lazy> made;
    try {
      made = cells(items.At(row).Force());
    } catch (const Error& error) {
      made.assign(wanted.size(), error);
    }
    for (size_t column = 0; column < wanted.size(); ++column) {
      if (wanted[column]) builders[column].Append(made[column]);
    }
  }
  for (size_t column = 0; column < wanted.size(); ++column) {
    if (wanted[column]) batch.columns[column] = builders[column].Finish();
  }
  return batch;
}

// Whether making all the rows now costs little and evaluates nothing.
bool IsSmallAndKnown(const List& list) {
  constexpr size_t kFewRows = 64;
  if (list.KnownCount().value_or(SIZE_MAX) > kFewRows) return false;
  for (const Lazy& item : list) {
    if (item.IsPending()) return false;
  }
  return true;
}

PlanRef TableOfChunks(Context& context, Value type, const Value& list, RowMaker cells, ColumnMaker columns) {
  if (IsSmallAndKnown(list.AsList())) {
    const ColumnMask all(type.AsType().types.size(), true);
    return FromBatch(context, std::move(type), RowsOf(ColumnOfList(list), cells, nullptr, all));
  }
  return MakePlan(context, "Rows from a list", std::move(type), {},
                  [&context, list, cells = std::move(cells),
                   columns = std::move(columns)](const ScanRequest& request) -> Pieces {
                    // Where few rows are expected, batches start small, since an item may be costly.
                    return [items = ReadChunks(list, context.settings.batch_rows), cells, columns,
                            wanted = request.columns, chunk = Column(), used = size_t{0},
                            step = std::clamp<size_t>(request.expected_rows, 1, context.settings.batch_rows),
                            most = context.settings.batch_rows]() mutable -> Reader {
                      if (used == chunk.size()) {
                        std::optional<Column> next = items();
                        if (!next) return nullptr;
                        chunk = std::move(*next);
                        used = 0;
                      }
                      const size_t count =
                          std::min(std::exchange(step, std::min(2 * step, most)), chunk.size() - used);
                      return [part = chunk.Slice(std::exchange(used, used + count), count), cells, columns,
                              wanted]() mutable -> std::optional<Batch> {
                        if (part.absent()) return std::nullopt;
                        return RowsOf(std::exchange(part, {}), cells, columns, wanted);
                      };
                    };
                  });
}

std::optional<Value> FirstItem(const Value& list) {
  std::optional<Lazy> first = list.AsList().At(0);
  return first ? std::optional(first->Force()) : std::nullopt;
}

Value TableOfRows(Context& context, const Value& rows, const Value& columns) {
  const std::optional<Value> first = columns.IsNull() ? FirstItem(rows) : std::nullopt;
  Value type = TableTypeFrom(columns, first ? first->AsList().Count() : 0);
  const size_t width = type.AsType().types.size();
  return TableOfItems(context, std::move(type), rows, [width](const Value& row) {
    std::vector<Lazy> cells = row.AsList().Items();
    if (cells.size() == width) return cells;
    throw ExpressionError(
        Format("{} keys were specified, but {} values were provided.", width, cells.size()));
  });
}

Value FromRecords(Context& context, Arguments arguments) {
  const MissingField missing = MissingFieldFrom(arguments[2]);
  if (missing == MissingField::kIgnore)
    throw ExpressionError("MissingField.Ignore cannot be used here.", arguments[2]);
  const std::optional<Value> first = arguments[1].IsNull() ? FirstItem(arguments[0]) : std::nullopt;
  Value type = first ? TableType(first->AsRecord().names(), TypeOf(*first).AsType().types)
                     : TableTypeFrom(arguments[1], 0);
  return TableOfRecords(context, std::move(type), arguments[0], missing == MissingField::kUseNull);
}

Value TableOfColumns(Context& context, std::vector<Value> lists, const Value& columns) {
  Value type = TableTypeFrom(columns, lists.size());
  if (const size_t width = type.AsType().types.size(); width != lists.size()) {
    throw ExpressionError(
        Format("The count of 'columns' ({}) doesn't match that of 'lists' ({}).", width, lists.size()));
  }
  for (const Value& list : lists) list.AsList();
  return MakePlan(
      context, "Rows from lists", std::move(type), {},
      [&context, lists = std::move(lists)](const ScanRequest& request) {
        return PiecesOf(context, [lists, wanted = request.columns] {
          Batch batch{0, std::vector<Column>(lists.size())};
          for (const Value& list : lists) batch.rows = std::max(batch.rows, list.AsList().Count());
          for (size_t index = 0; index < lists.size(); ++index) {
            if (!wanted[index]) continue;
            Column& column = batch.columns[index] = ColumnOfList(lists[index]);
            if (column.size() < batch.rows)
              column = Concatenate(std::array{column, Column::Constant({}, batch.rows - column.size())});
          }
          return batch;
        });
      });
}

Value FromList(Context& context, Arguments arguments) {
  const Value splitter =
      arguments[1].IsNull() ? LibraryFunction(context, "Splitter.SplitTextByDelimiter")(",") : arguments[1];
  const std::optional<Value> first = arguments[2].IsNull() ? FirstItem(arguments[0]) : std::nullopt;
  const bool splits = splitter.AsFunction().type().AsType().result.AsType().kind == Kind::kList;
  Value type = TableTypeFrom(arguments[2], first    ? splitter.AsFunction()(*first).AsList().Count()
                                           : splits ? 1
                                                    : 0);
  const size_t width = type.AsType().types.size();
  const int extra = arguments[4].IsNull() ? kExtraValuesError : arguments[4].AsInt32();
  const bool whole =
      dynamic_cast<const WholeSplitter*>(&splitter.AsFunction()) != nullptr && extra != kExtraValuesList;
  return TableOfChunks(
      context, std::move(type), arguments[0],
      [splitter, width, filler = arguments[3], extra](const Value& item) {
        return SpreadValues(splitter.AsFunction()(item), width, filler, extra);
      },
      [whole](const Column& items, size_t column) {
        return whole && column == 0 && !HasPending(items) ? items : Column();
      });
}

Value FromValue(Context& context, Arguments arguments) {
  const Value& value = arguments[0];
  if (value.Is(Kind::kTable)) return value;
  if (value.Is(Kind::kRecord)) return LibraryFunction(context, "Record.ToTable")(value);
  const Value name = Option(arguments[1], "DefaultColumnName");
  const NamesRef names = MakeNames({name.IsNull() ? "Value" : name.AsString()});
  if (value.Is(Kind::kList)) return TableOfColumns(context, {value}, TableType(names));
  return FromCells(context, TableType(names, {TypeOf(value)}), {{value}});
}

// Each may open a file to learn its columns, so many are worth several threads.
void ForceInParallel(Context& context, const std::vector<Lazy>& items) {
  constexpr ptrdiff_t kMany = 8;
  if (std::count_if(items.begin(), items.end(), [](const Lazy& item) { return item.IsPending(); }) < kMany)
    return;
  const auto force = [&](size_t index, size_t /*count*/) {
    items[index].Force();
    return Batch();
  };
  RunPieces(context, PiecesOfRanges(items.size(), 1, force), {}, [](Run& run) { run.Next(); });
}

Value CombineTables(Context& context, Arguments arguments) {
  if (!arguments[1].IsNull()) return Union(context, arguments[0], TableTypeFrom(arguments[1], 0));
  const std::vector<Lazy> items = arguments[0].AsList().Items();
  ForceInParallel(context, items);
  std::vector<PlanRef> tables;
  tables.reserve(items.size());
  for (const Lazy& item : items) tables.push_back(AsPlan(item.Force()));
  return Combine(context, tables);
}

Value Transpose(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const Batch all = Collect(*input, input->AllColumns());
  Value type = TableTypeFrom(arguments[1], all.rows);
  Batch turned{all.columns.size()};
  for (size_t row = 0; row < type.AsType().types.size(); ++row) {
    ColumnBuilder builder(turned.rows);
    for (const Column& column : all.columns)
      row < all.rows ? builder.AppendFrom(column, row) : builder.AppendNull();
    turned.columns.push_back(builder.Finish());
  }
  if (all.rows > turned.columns.size())
    throw DataFormatError("There were more columns in the result than expected.");
  return FromBatch(context, std::move(type), std::move(turned));
}

Value BufferTable(Context& /*context*/, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  std::vector<OutputColumn> columns = KeepColumns(*input);
  for (OutputColumn& column : columns) {
    column.compute = [index = column.reads[0]](const Batch& batch) { return batch.columns[index].Settle(); };
  }
  const PlanRef settled = Project(input, "Compute every cell", std::move(columns));
  return BufferRows(*settled, input->type());
}

}  // namespace

PlanRef TableOfItems(Context& context, Value type, const Value& list, RowMaker cells) {
  return TableOfChunks(context, std::move(type), list, std::move(cells), nullptr);
}

PlanRef TableOfRecords(Context& context, Value type, const Value& records, bool missing_is_null) {
  NamesRef names = type.AsType().names;
  const auto others = Make<LeftOutFields>(context, names);
  return TableOfChunks(
      context, std::move(type), records,
      [names, others, missing_is_null](const Value& row) {
        const Record& record = row.AsRecord();
        others->Check(row);
        if (record.names() == names) return record.fields();
        std::vector<Lazy> cells;
        cells.reserve(names->size());
        for (const std::string& name : names->all()) {
          const Lazy* field = record.Find(name);
          cells.push_back(field != nullptr ? *field : missing_is_null ? Lazy() : FieldNotFound(name));
        }
        return cells;
      },
      [names, others](const Column& items, size_t column) {
        others->CheckAll(items);
        return FieldOfEach(items, (*names)[column], false);
      });
}

std::vector<Lazy> SpreadValues(const Value& list, size_t width, const Value& filler, int extra) {
  std::vector<Lazy> values = list.AsList().Items();
  if (extra == kExtraValuesError && values.size() > width) {
    throw DataFormatError("There were more columns in the result than expected.",
                          MakeRecord({{"Count", width}}));
  }
  if (extra == kExtraValuesList && width > 0 && values.size() >= width)
    values[width - 1] = SliceList(list, width - 1);
  values.resize(width, filler);
  return values;
}

void AddTableConstructors(Library& library) {
  library.Function(
      {"#table(columns as any, rows as any) as any",
       "A table from a list of rows. `columns` is a list of names, a count, a table type or null."},
      [](Context& context, Arguments arguments) { return TableOfRows(context, arguments[1], arguments[0]); });
  library.Function(
      {"Table.FromRows(rows as list, optional columns as any) as table",
       "A table from a list of rows, each a list of cells."},
      [](Context& context, Arguments arguments) { return TableOfRows(context, arguments[0], arguments[1]); });
  library.Function({"Table.FromRecords(records as list, optional columns as any, optional missingField as "
                    "nullable number) as table",
                    "A table with a row per record. Without `columns`, the first record names them."},
                   FromRecords);
  library.Function({"Table.FromColumns(lists as list, optional columns as any) as table",
                    "A table with a column per list. Short lists are padded with null."},
                   [](Context& context, Arguments arguments) {
                     return TableOfColumns(context, arguments[0].AsList().Values(), arguments[1]);
                   });
  library.Function({"Table.FromList(list as list, optional splitter as nullable function, optional columns "
                    "as any, optional default as any, optional extraValues as nullable number) as table",
                    "A table with a row per item, which `splitter` cuts into cells (at commas, by default)."},
                   FromList);
  library.Function(
      {"Table.FromValue(value as any, optional options as nullable record) as table",
       "A one-column table of a value or a list's items. The option DefaultColumnName names the column."},
      FromValue);
  library.Function(
      {"Table.Combine(tables as list, optional columns as any) as table",
       "The rows of several tables in turn, matched by column name. The tables are read in parallel."},
      CombineTables);
  library.Function({"Table.Transpose(table as table, optional columns as any) as table",
                    "Turns rows into columns and columns into rows."},
                   Transpose);
  library.Function({"Table.Buffer(table as table, optional options as nullable record) as table",
                    "Reads the table once and keeps it in memory."},
                   BufferTable);
  library.Function({"Table.StopFolding(table as table) as table",
                    "The same table. No step is sent back to a source in any case."},
                   [](Context& /*context*/, Arguments arguments) { return arguments[0]; });
  library.Function({"Table.ReplaceRelationshipIdentity(value as any, identity as text) as any",
                    "The value, unchanged: the identity only helps a semantic model to find relationships."},
                   [](Context& /*context*/, Arguments arguments) { return arguments[0]; });
  library.Function({"Table.WithErrorContext(value as any, context as text) as any", "The value, unchanged."},
                   [](Context& /*context*/, Arguments arguments) { return arguments[0]; });
}

}  // namespace pqflow
