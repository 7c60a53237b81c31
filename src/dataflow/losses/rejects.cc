#include "dataflow/losses/rejects.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "column/builder.h"
#include "dataflow/losses/file_notes.h"
#include "delta/snapshot.h"
#include "storage/network/secrets.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/convert.h"
#include "value/convert_number.h"
#include "value/date_symbols.h"
#include "value/temporal_convert.h"

namespace pqflow {
namespace {

constexpr std::array<std::string_view, 4> kOwnNames{"file", "line", "column", "reason"};
constexpr size_t kOwnColumns = kOwnNames.size();

Value TextOrNull(const std::string& text) { return text.empty() ? Value() : Value(Secrets::Redact(text)); }

Value AsText(const Lazy& cell) {
  const Lazy& settled = cell.Settle();
  const Value value = settled.is_error() ? settled.error()->detail : settled.value();
  if (IsTemporal(value.kind())) return TemporalToIso(value);
  const Outcome<Value> text = ToText(value, {&InvariantCulture()});
  return text.ok() ? *text : Value();
}

Batch RowsOf(const RejectedRows& rejected) {
  const Batch& rows = rejected.rows;
  std::vector<ColumnBuilder> builders(kOwnColumns + rows.columns.size());
  for (size_t row = 0; row < rows.rows; ++row) {
    const Error& error = rejected.reasons[row];
    const auto worded = [](const Value& part) { return part.Is(Kind::kText) ? part.AsString() : ""; };
    builders[0].Append(TextOrNull(error->file));
    builders[1].Append(error->line > 0 ? Value::Integer(error->line) : Value());
    builders[2].Append(TextOrNull(error->column));
    builders[3].Append(TextOrNull(Format("{}: {}", worded(error->reason), worded(error->message))));
    for (size_t column = 0; column < rows.columns.size(); ++column)
      builders[kOwnColumns + column].Append(AsText(rows.columns[column].At(row)));
  }
  Batch batch{rows.rows};
  for (ColumnBuilder& builder : builders) batch.columns.push_back(builder.Finish());
  return batch;
}

PlanRef RejectsTable(const Plan& output, const std::vector<RejectedRows>& rejected) {
  std::vector<std::string> names(kOwnNames.begin(), kOwnNames.end());
  const std::vector<std::string>& theirs = output.names().all();
  for (std::string& name : names) {
    while (std::ranges::any_of(theirs,
                               [&](const std::string& other) { return absl::EqualsIgnoreCase(name, other); }))
      name.insert(0, "_");
  }
  names.insert(names.end(), theirs.begin(), theirs.end());
  std::vector<Value> types(names.size(), Nullable(PrimitiveType(Kind::kText)));
  types[1] = Nullable(FindType("Int64.Type"));
  return MakePlan(output.context(), "Rejected rows", TableType(MakeNames(std::move(names)), std::move(types)),
                  {}, [&rejected](const ScanRequest& /*request*/) {
                    return PiecesOfRanges(rejected.size(), 1, [&rejected](size_t index, size_t /*count*/) {
                      return RowsOf(rejected[index]);
                    });
                  });
}

// A slip in --rejects must not cost the user a source, or a table of their own.
void CheckReplaceable(const Context& context, const Destination& destination) {
  const Location& place = destination.write.destination;
  const auto refusal = [&](std::string_view why) {
    return DefinitionFault(Format("--rejects names {}, which {}.", place.path, why), "Choose another place.");
  };
  if (const std::string source = SourceAt(context, place); !source.empty())
    throw refusal(Format("would overwrite or join the source file '{}'", source));
  if (destination.file) return;
  const delta::Snapshot table = delta::ReadSnapshot(place);
  const auto plain = [](const delta::Field& field) {
    return std::string_view(field.name)
        .substr(std::min(field.name.find_first_not_of('_'), field.name.size()));
  };
  if (table.exists() && !std::ranges::starts_with(table.schema.fields, kOwnNames, {}, plain))
    throw refusal("is a table that holds no rejects");
}

}  // namespace

void WriteRejects(const Plan& output, const std::vector<RejectedRows>& rejected,
                  const Destination& destination) {
  CheckReplaceable(output.context(), destination);
  const PlanRef table = RejectsTable(output, rejected);
  destination.file ? WriteFile(table, destination.write, *destination.file)
                   : WriteTable(table, destination.write);
}

}  // namespace pqflow
