// Adding columns and changing their cells.
#include <cmath>

#include "column/batch_function.h"
#include "column/builder.h"
#include "column/convert.h"
#include "column/handled_errors.h"
#include "column/interleave.h"
#include "eval/loss_report.h"
#include "library/arguments.h"
#include "library/table/table_functions.h"
#include "table/operators.h"
#include "table/ordered.h"
#include "table/stored_steps.h"

namespace pqflow {
namespace {

const Value& ResultType(const Value& function) { return function.AsFunction().type().AsType().result; }

Value AddColumn(Context& context, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const auto generator = BatchFunction::OfRow(context, arguments[2], input->schema().names);
  std::vector<OutputColumn> columns = KeepColumns(*input);
  columns.push_back({arguments[1].AsString(), arguments[3].IsNull() ? ResultType(arguments[2]) : arguments[3],
                     generator.reads(), generator});
  return Project(input, Format("Add {}", arguments[1].AsText().view()), std::move(columns));
}

Value AddIndexColumn(Context& /*context*/, Arguments arguments) {
  const PlanRef input = AsPlan(arguments[0]);
  const double first = arguments[2].IsNull() ? 0 : arguments[2].AsNumber();
  const double step = arguments[3].IsNull() ? 1 : arguments[3].AsNumber();
  Type type = input->schema();
  std::vector<std::string> names = type.names->all();
  names.push_back(arguments[1].AsString());
  type.names = MakeNames(std::move(names));
  type.types.push_back(arguments[4].IsNull() ? PrimitiveType(Kind::kNumber) : arguments[4]);
  type.optional.push_back(false);
  return Relayed(input, Format("Number the rows as {}", arguments[1].AsText().view()), MakeType(type),
                 [first, step, position = size_t{0}](Batch& batch, const ColumnMask& /*wanted*/) mutable {
                   auto numbers = Make<Vector>(Storage::kDouble, batch.rows);
                   for (size_t row = 0; row < batch.rows; ++row)
                     numbers->values<double>()[row] = first + step * static_cast<double>(position++);
                   batch.columns.emplace_back(numbers);
                 });
}

// Changes some columns of a table, each at most once.
class ColumnEdits {
 public:
  ColumnEdits(const Value& table, MissingField missing)
      : input_(AsPlan(table)), missing_(missing), columns_(KeepColumns(*input_)) {}

  // `transform` gets the column's cells and the batch. The result is null if the column is missing and
  // ignored.
  template <class Transform>
  OutputColumn* Edit(const std::string& name, Transform transform) {
    const int index =
        missing_ == MissingField::kError ? input_->ColumnIndex(name) : input_->names().Find(name);
    if (index < 0 && missing_ == MissingField::kIgnore) return nullptr;
    OutputColumn& column = index < 0 ? columns_.emplace_back(NullColumn(name)) : columns_[index];
    if (index >= 0 && column.compute)
      throw ExpressionError(Format("The column '{}' is named more than once.", name), name);
    column.compute = [index, transform = std::move(transform)](const Batch& batch) {
      return transform(index < 0 ? Column::Constant({}, batch.rows) : batch.columns[index], batch);
    };
    return &column;
  }

  std::vector<std::string> Unedited() const {
    std::vector<std::string> names;
    for (const OutputColumn& column : columns_) {
      if (!column.compute) names.push_back(column.name);
    }
    return names;
  }

  Value Finish(std::string label) { return Project(input_, std::move(label), std::move(columns_)); }

 private:
  PlanRef input_;
  MissingField missing_;
  std::vector<OutputColumn> columns_;
};

Value TransformColumns(Context& context, Arguments arguments) {
  ColumnEdits edits(arguments[0], MissingFieldFrom(arguments[3]));
  const auto edit = [&](const std::string& name, const Value& function, const Value& type) {
    std::optional<BatchFunction> compiled;
    if (!function.IsNull()) compiled = BatchFunction::OfCells(context, function);
    OutputColumn* column = edits.Edit(name, [compiled](const Column& cells, const Batch& /*batch*/) {
      return compiled ? (*compiled)(cells) : cells;
    });
    if (column == nullptr) return;
    if (compiled) column->type = ResultType(function);
    if (type.IsNull()) return;
    AssertType(type, PrimitiveType(Kind::kType).AsType());
    column->type = type;
  };
  for (std::vector<Value>& operation : OperationsFrom(arguments[1], 2, 3)) {
    operation.resize(3);
    edit(operation[0].AsString(), operation[1], operation[2]);
  }
  if (!arguments[2].IsNull()) {
    for (const std::string& name : edits.Unedited()) edit(name, arguments[2], {});
  }
  return edits.Finish("Transform columns");
}

Value TransformColumnTypes(Context& context, Arguments arguments) {
  const Value options = arguments[2].Is(Kind::kRecord) ? arguments[2] : Value();
  const Locale locale = context.LocaleFor(options.IsNull() ? arguments[2] : Option(options, "Culture"));
  ColumnEdits edits(arguments[0], MissingFieldFrom(Option(options, "MissingField")));
  for (const std::vector<Value>& operation : OperationsFrom(arguments[1], 2, 2)) {
    const Value& type = operation[1];
    if (type.AsType().kind > Kind::kBinary)
      throw ExpressionError("The specified type isn't valid for a type conversion.", type);
    const auto convert = [&context, type, locale, name = operation[0].AsString()](const Column& cells,
                                                                                  const Batch& batch) {
      AlteredRows altered;
      Column converted = ConvertColumn(cells, type, locale, &altered);
      const auto note = [&](LossRule rule, const std::vector<RowIndex>& rows, std::string_view message) {
        if (rows.empty()) return;
        const Error error = DataFormatError(message, cells.At(rows[0]).Force());
        context.losses->Record({rule, batch.Locate(error, rows[0], name), std::ssize(rows)});
      };
      note(LossRule::kRoundedNumbers, altered.rounded, "A fraction was rounded to a whole number.");
      note(LossRule::kLostZeros, altered.lost_zeros, "A text lost its leading zeros as it became a number.");
      return converted;
    };
    OutputColumn* column = edits.Edit(operation[0].AsString(), convert);
    if (column == nullptr) continue;
    column->type = Nullable(type);
    if (!column->reads.empty()) column->compute = Conversion{std::move(column->compute)};
  }
  return edits.Finish("Change types");
}

// `cells`, with `fallback`'s cell wherever it has an error that may be caught. With a context, those are
// counted.
Column OrElse(const Column& cells, const Column& fallback, const Context* counting = nullptr) {
  if (counting != nullptr) NoteHandledErrors(*counting, LossRule::kReplacedErrors, cells);
  if (cells.storage() != Storage::kBoxed) {
    if (cells.FirstError() == cells.size()) return cells;
    return ReplaceRows(cells, fallback, [&](size_t row) { return IsCatchable(cells, row); });
  }
  ColumnBuilder builder(cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    if (const Lazy cell = cells.At(row); cell.IsPending()) {
      builder.Append(Defer([cell, other = fallback.At(row), counting] {
        if (!cell.Settle().is_catchable()) return cell.Force();
        if (counting != nullptr)
          counting->losses->RecordHandled(LossRule::kReplacedErrors, {cell.Settle().error()});
        return other.Force();
      }));
    } else {
      builder.Append(cell.Settle().is_catchable() ? fallback.At(row) : cell);
    }
  }
  return builder.Finish();
}

// The type of a column that may now also hold `value`.
Value Widened(const Value& type, const Value& value) {
  if (value.IsNull()) return Nullable(type);
  const Type& declared = type.AsType();
  if (!declared.Admits(value.kind())) return AnyType();
  if (declared.claim == Claim::kNone || !value.Is(Kind::kNumber) ||
      value.AsNumber() == std::trunc(value.AsNumber()))
    return type;
  return declared.claim > Claim::kInt64 ? type : Nullable(PrimitiveType(Kind::kNumber));
}

Value ReplaceErrorValues(Context& context, Arguments arguments) {
  ColumnEdits edits(arguments[0], MissingField::kError);
  for (const std::vector<Value>& operation : OperationsFrom(arguments[1], 2, 2)) {
    OutputColumn* column = edits.Edit(
        operation[0].AsString(), [&context, value = operation[1]](const Column& cells, const Batch& batch) {
          return OrElse(cells, Column::Constant(value, batch.rows), &context);
        });
    column->type = Widened(column->type, operation[1]);
  }
  return edits.Finish("Replace errors");
}

// A value for every row: a function of the row, or the value itself.
struct RowArgument {
  RowArgument(Context& context, const Value& given, const NamesRef& names) : value(given) {
    if (given.Is(Kind::kFunction)) function = BatchFunction::OfRow(context, given, names);
  }
  Column operator()(const Batch& batch) const {
    return function ? (*function)(batch) : Column::Constant(value, batch.rows);
  }

  Value value;
  std::optional<BatchFunction> function;
};

Value ReplaceValue(Context& context, Arguments arguments) {
  const NamesRef& names = arguments[0].AsTable().schema().names;
  const RowArgument old_value(context, arguments[1], names);
  const RowArgument new_value(context, arguments[2], names);
  const auto replacer = BatchFunction::OfCells(context, arguments[3], 3);
  const bool built_in = arguments[3].AsFunction().name().starts_with("Replacer.");
  ColumnEdits edits(arguments[0], MissingField::kError);
  for (const std::string& name : NamesFrom(arguments[4])) {
    // Where replacing fails, as for ReplaceText on a number, Power Query leaves the cell as it was.
    OutputColumn* column = edits.Edit(name, [=](const Column& cells, const Batch& batch) {
      return OrElse(replacer(Batch{batch.rows, {cells, old_value(batch), new_value(batch)}}), cells);
    });
    for (const RowArgument* argument : {&old_value, &new_value}) {
      if (argument->function)
        column->reads.insert(column->reads.end(), argument->function->reads().begin(),
                             argument->function->reads().end());
    }
    column->type = built_in && !new_value.function ? Widened(column->type, arguments[2]) : AnyType();
  }
  return edits.Finish("Replace values");
}

}  // namespace

void AddColumnComputation(Library& library) {
  library.Function(
      {"Table.AddColumn(table as table, newColumnName as text, columnGenerator as function, optional "
       "columnType as nullable type) as table",
       "Adds a column whose cells are a function of their row. The type is declared, not enforced."},
      AddColumn);
  library.Function(
      {"Table.AddIndexColumn(table as table, newColumnName as text, optional initialValue as nullable "
       "number, optional increment as nullable number, optional columnType as nullable type) as table",
       "Adds a column that numbers the rows, from 0 in steps of 1 by default."},
      AddIndexColumn);
  library.Function(
      {"Table.TransformColumns(table as table, transformOperations as list, optional defaultTransformation "
       "as nullable function, optional missingField as nullable number) as table",
       "Passes each cell of some columns through a function. An operation is `{name, function}` or `{name, "
       "function, type}`."},
      TransformColumns);
  library.Function({"Table.TransformColumnTypes(table as table, typeTransformations as list, optional "
                    "culture as any) as table",
                    "Converts columns, from pairs of name and type. `culture` may also be a record of "
                    "Culture and MissingField."},
                   TransformColumnTypes);
  library.Function({"Table.ReplaceErrorValues(table as table, errorReplacement as list) as table",
                    "Puts a value in place of errors, from pairs of column name and value."},
                   ReplaceErrorValues);
  library.Function({"Table.ReplaceValue(table as table, oldValue as any, newValue as any, replacer as "
                    "function, columnsToSearch as list) as table",
                    "Calls `replacer` on each cell of some columns. The old and the new value may each be a "
                    "function of the row."},
                   ReplaceValue);
}

}  // namespace pqflow
