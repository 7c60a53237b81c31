// Expanding columns of tables, records and lists.
#include <set>

#include "column/builder.h"
#include "column/list_cells.h"
#include "column/record_cells.h"
#include "library/arguments.h"
#include "library/table/left_out_fields.h"
#include "library/table/table_functions.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/list.h"

namespace pqflow {
namespace {

struct Expanded {
  explicit Expanded(Arguments arguments)
      : input(AsPlan(arguments[0])),
        column(input->ColumnIndex(arguments[1].AsText())),
        nested(NamesFrom(arguments[2])),
        renamed(arguments[3].IsNull() ? nested : NamesFrom(arguments[3])) {
    if (nested.size() != renamed.size())
      throw ExpressionError("The number of new column names must match the number of columns to expand.",
                            arguments[3]);
  }

  PlanRef input;
  int column;
  std::vector<std::string> nested, renamed;
};

Value ExpandTableColumn(Context& /*context*/, Arguments arguments) {
  Expanded expanded(arguments);
  const bool sampled = arguments[2].AsList().samples_columns;
  return ExpandTables(expanded.input, expanded.column,
                      {std::move(expanded.nested), std::move(expanded.renamed), sampled});
}

Lazy FieldOrNull(const Value& cell, const std::string& name) {
  if (cell.IsNull()) return {};
  // Power Query reads a table here as its only row.
  if (cell.Is(Kind::kTable)) {
    const std::optional<Lazy> row = cell.AsTable().Rows().AsList().At(0);
    return row ? FieldOrNull(row->Force(), name) : Lazy();
  }
  const Lazy* field = cell.AsRecord().Find(name);
  return field != nullptr ? *field : Lazy();
}

Value ExpandRecordColumn(Context& context, Arguments arguments) {
  const Expanded expanded(arguments);
  const int source = expanded.column;
  const std::set<std::string> distinct(expanded.nested.begin(), expanded.nested.end());
  const Ref<const LeftOutFields> others =
      Make<LeftOutFields>(context, MakeNames({distinct.begin(), distinct.end()}));
  std::vector<OutputColumn> fields;
  for (size_t index = 0; index < expanded.nested.size(); ++index) {
    const std::string& name = expanded.nested[index];
    fields.push_back({expanded.renamed[index],
                      NestedColumnType(expanded.input->schema().types[source], name),
                      {source},
                      [source, name, others, first = index == 0](const Batch& batch) {
                        const Column& records = batch.columns[source];
                        const auto misspelt = Make<MisspeltField>(others, name);
                        misspelt->CheckAll(records);
                        if (first) others->CheckAll(records);
                        if (Column cells = FieldOfEach(records, name, true); !cells.absent()) return cells;
                        return MapCells(records, [name, others, misspelt, first](const Value& cell) {
                          misspelt->Check(cell);
                          if (first) others->Check(cell);
                          return FieldOrNull(cell, name);
                        });
                      }});
  }
  std::vector<OutputColumn> columns = KeepColumns(*expanded.input);
  columns.insert(columns.erase(columns.begin() + source), fields.begin(), fields.end());
  return Project(expanded.input, Format("Expand the records in {}", expanded.input->names()[source]),
                 std::move(columns));
}

// Gives a row for each item of each list in one batch.
class ListExpander {
 public:
  ListExpander(Batch outer, int column, size_t batch_rows)
      : outer_(std::move(outer)),
        column_(column),
        batch_rows_(batch_rows),
        lists_(std::exchange(outer_.columns[column], {})) {}

  std::optional<Batch> operator()() {
    if (const ListRanges* ranges = ListRangesIn(lists_)) return TakeFrom(*ranges);
    ColumnBuilder items(batch_rows_);
    std::vector<RowIndex> rows;
    while (!failure_ && row_ < outer_.rows && rows.size() < batch_rows_) {
      const size_t row = row_;
      try {
        const std::optional<Lazy> item = Next();
        if (!item) continue;
        items.Append(*item);
        rows.push_back(row);
      } catch (const Error& error) {
        failure_ = error;
      }
    }
    if (rows.empty() && failure_) throw Error(failure_);
    if (rows.empty()) return std::nullopt;
    Batch batch = outer_.Take(rows);
    batch.columns[column_] = items.Finish();
    return batch;
  }

 private:
  std::optional<Batch> TakeFrom(const ListRanges& ranges) {
    std::vector<RowIndex> rows;
    std::vector<RowIndex> items;
    while (row_ < outer_.rows && rows.size() < batch_rows_) {
      const size_t list = lists_.Index(row_);
      rows.push_back(row_);
      items.push_back(ranges.Find(list, position_));
      if (ranges.Find(list, ++position_) != kNoRow) continue;
      ++row_;
      position_ = 0;
    }
    if (rows.empty()) return std::nullopt;
    Batch batch = outer_.Take(rows);
    batch.columns[column_] = ranges.items.Take(items);
    return batch;
  }

  // The current row's next item, moving on after its last. An empty list counts as one null.
  std::optional<Lazy> Next() {
    if (position_ == 0) {
      const Lazy cell = lists_.At(row_);
      const Lazy& settled = cell.Settle();
      if (settled.is_error() || (!settled.value().Is(Kind::kList) && !settled.value().Is(Kind::kTable))) {
        ++row_;
        return settled.is_error() || settled.value().IsNull() ? settled
                                                              : CannotConvert(settled.value(), "List");
      }
      list_ = settled.value().Is(Kind::kTable) ? settled.value().AsTable().Rows() : settled.value();
    }
    if (std::optional<Lazy> item = list_.AsList().At(position_++)) return item;
    ++row_;
    return std::exchange(position_, 0) == 1 ? std::optional(Lazy()) : std::nullopt;
  }

  Batch outer_;
  int column_;
  size_t batch_rows_;
  Column lists_;
  size_t row_ = 0;
  size_t position_ = 0;
  Value list_;
  Error failure_;
};

Value ExpandListColumn(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const int column = input->ColumnIndex(arguments[1].AsText());
  std::vector<Value> types = input->schema().types;
  const Value item = types[column].AsType().item;
  types[column] = item.IsNull() ? AnyType() : Nullable(item);
  return MakePlan(
      context, Format("Expand the lists in {}", input->names()[column]),
      TableType(input->schema().names, std::move(types)), {input},
      [input, column, batch_rows = context.settings.batch_rows](const ScanRequest& request) {
        const ScanRequest needed{WithColumns(request.columns, std::array{column}), request.expected_rows};
        return WrapPieces(input->Scan(needed), [=](Reader outer) {
          return FlatMap(std::move(outer), [=](Batch batch) -> Reader {
            return ListExpander(std::move(batch), column, batch_rows);
          });
        });
      },
      RowFlow::kSplits);
}

}  // namespace

void AddExpansions(Library& library) {
  library.Function({"Table.ExpandTableColumn(table as table, column as text, columnNames as list, optional "
                    "newColumnNames as nullable list) as table",
                    "Replaces a column of tables by some of their columns, with a row for each of their "
                    "rows. The tables are read in parallel."},
                   ExpandTableColumn);
  library.Function({"Table.ExpandRecordColumn(table as table, column as text, fieldNames as list, optional "
                    "newColumnNames as nullable list) as table",
                    "Replaces a column of records by some of their fields. A missing field is null."},
                   ExpandRecordColumn);
  library.Function({"Table.ExpandListColumn(table as table, column as text) as table",
                    "Repeats each row for every item of its list. An empty list gives one row with null."},
                   ExpandListColumn);
}

}  // namespace pqflow
