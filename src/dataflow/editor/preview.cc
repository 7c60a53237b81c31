#include "dataflow/editor/preview.h"

#include <algorithm>
#include <mutex>

#include "dataflow/display.h"
#include "dataflow/editor/mashup_text.h"
#include "dataflow/editor/step_edits.h"
#include "dataflow/grid.h"
#include "dataflow/losses/verdict.h"
#include "dataflow/report.h"
#include "dataflow/session.h"
#include "eval/loss_report.h"
#include "storage/network/secrets.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/scheduler.h"
#include "value/binary.h"
#include "value/list.h"
#include "value/literal.h"

namespace pqflow::editor {
namespace {

constexpr size_t kMostRows = 100'000;
constexpr size_t kMostCells = 5'000'000;
constexpr size_t kMostDistinctCells = 2'000'000;  // Over all the columns of a profile.

Value Described(const Value& value) {
  if (value.Is(Kind::kBinary)) return Counted(static_cast<int64_t>(value.AsBinary().Size()), "byte");
  if (value.Is(Kind::kFunction)) return ToLiteral(TypeOf(value));
  return value.Is(Kind::kType) ? Value(ToLiteral(value)) : value;
}

PlanRef AsGrid(Context& context, const Value& value, size_t most_items) {
  if (value.Is(Kind::kTable)) return AsPlan(value);
  std::vector<std::vector<Lazy>> rows;
  if (value.Is(Kind::kRecord)) {
    const Record& record = value.AsRecord();
    for (size_t index = 0; index < record.size(); ++index)
      rows.push_back({record.name(index), record.field(index)});
    return FromCells(context, TableType(MakeNames({"Name", "Value"})), rows);
  }
  if (!value.Is(Kind::kList))
    return FromCells(context, TableType(MakeNames({"Value"})), {{Described(value)}});
  const Value items = SliceList(value, 0, most_items);
  for (const Lazy& item : items.AsList()) {
    context.CheckCancelled();
    rows.push_back({item});
  }
  return FromCells(context, TableType(MakeNames({"List"})), rows);
}

// Calls `use` with the value that the request names.
void Evaluate(const PreviewRequest& request, Options options, bool as_editor,
              const std::function<void(Context&, const Value&)>& use) {
  StepPlace place{request.draft.mashup, request.query, request.step};
  if (place.step.empty()) {
    const MashupText text(place.mashup);
    place.step = text.StepsOf(text.Query(place.query)).back().name;
  }
  Definition definition = DefinitionOf(request.draft);
  definition.source.text = EndingAtStep(place, as_editor);
  definition.public_parameters = false;  // The editor shows the saved values.
  options.query = request.query;
  Session session(definition, std::move(options));
  Context& context = session.context();
  for (const std::string_view name : LossRuleNames()) context.losses->Accept(FindLossRule(name).value());
  session.Guard([&] {
    Value value = session.selected()->value.Force();
    for (const auto& [row, column] : request.path) {
      const Batch batch = PeekFirst(*AsGrid(context, value, row + 1), row + 1);
      if (row >= batch.rows || column >= batch.columns.size())
        throw UsageError("That cell is no longer there. Refresh the preview.");
      value = batch.columns[column].At(row).Force();
    }
    use(context, value);
  });
}

CellError Explained(const Error& error) {
  const auto text = [](const Value& value) { return value.Is(Kind::kText) ? value.AsString() : ""; };
  const bool scalar_detail = !error->detail.IsNull() && error->detail.kind() <= Kind::kText;
  const Site none;
  const Site& site = error->site != nullptr ? *error->site : none;
  return {text(error->reason),
          Secrets::Redact(text(error->message)),
          Secrets::Redact(error->value.empty() && scalar_detail ? Brief(error->detail) : error->value),
          error->hint,
          site.query,
          site.step,
          Secrets::Redact(error->file),
          error->line};
}

void AddCells(const Batch& batch, const Column& cells, PreviewColumn& column,
              std::vector<CellError>& errors) {
  std::set<std::string> nested;
  const Names* last_names = nullptr;
  column.cells.reserve(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    const Lazy cell = cells.At(row).Settle();
    if (cell.is_error()) {
      column.cells.push_back({.error = static_cast<int32_t>(errors.size())});
      errors.push_back(Explained(batch.Locate(cell.error(), row, column.name)));
      continue;
    }
    const Value& value = cell.value();
    column.cells.push_back({value.kind() <= Kind::kText ? value.Plain() : Value(), value.kind()});
    if (!value.Is(Kind::kTable) && !value.Is(Kind::kRecord)) continue;
    const Names& names = value.Is(Kind::kTable) ? value.AsTable().names() : *value.AsRecord().names();
    if (std::exchange(last_names, &names) == &names) continue;
    for (const std::string& name : names.all()) {
      if (nested.insert(name).second) column.nested_names.push_back(name);
    }
  }
}

// Error cells show themselves.
std::vector<std::string> LossesOf(const Plan& table, const Batch& settled, const Options& options) {
  Findings findings;
  BatchLosses(table, settled).Finish(findings);
  RecordFindings(table, findings);
  std::vector<std::string> reports;
  for (const LossSummary& loss : table.context().losses->Judge().counted) {
    if (CanStop(loss.rule) && loss.rule != LossRule::kErrorCells &&
        !std::ranges::contains(options.accepted, loss.rule))
      reports.push_back(AsCounted(loss).first);
  }
  return reports;
}

}  // namespace

Preview PreviewStep(const PreviewRequest& request, Options options) {
  Preview preview;
  Evaluate(request, options, /*as_editor=*/true, [&](Context& context, const Value& value) {
    const PlanRef table = AsGrid(context, value, std::min(request.rows, kMostRows) + 1);
    const size_t most = std::min(kMostRows, kMostCells / std::max<size_t>(table->width(), 1));
    const size_t wanted = std::min(request.rows, most);
    const Batch read = ReadFirst(*table, wanted + 1);
    Batch batch = read.Slice(0, std::min(read.rows, wanted));
    preview = {value.kind(), batch.rows, read.rows <= wanted, read.rows > wanted && wanted < most};
    for (size_t index = 0; index < table->width(); ++index) {
      context.CheckCancelled();
      PreviewColumn& column =
          preview.columns.emplace_back(table->names()[index], ColumnTypeName(table->schema().types[index]));
      if (batch.rows == 0) continue;
      // An expand declares its columns `any`, but a run writes them in the type that they had.
      if (const Value& former = read.columns[index].former_type; column.type == "any" && !former.IsNull())
        column.type = ColumnTypeName(former);
      batch.columns[index] = batch.columns[index].Settle();
      AddCells(batch, batch.columns[index], column, preview.errors);
      Profiler profiler(kMostRows);
      profiler.Add(batch.columns[index]);
      column.profile = profiler.Finish();
    }
    if (value.Is(Kind::kTable) && batch.rows > 0) preview.losses = LossesOf(*table, batch, options);
  });
  return preview;
}

std::vector<ColumnProfile> ProfileStep(const PreviewRequest& request, Options options) {
  std::vector<ColumnProfile> profiles;
  Evaluate(request, std::move(options), /*as_editor=*/false, [&](Context& context, const Value& value) {
    const PlanRef table = AsGrid(context, value, SIZE_MAX);
    std::vector<std::mutex> locks(table->width());
    std::vector<Profiler> profilers;
    profilers.reserve(table->width());
    for (size_t index = 0; index < table->width(); ++index)
      profilers.emplace_back(std::min(kMostRows, kMostDistinctCells / table->width()));
    RunPieces(context, table->Scan({table->AllColumns()}), {}, [&](Run& run) {
      while (const std::optional<Batch> batch = run.Next()) {
        for (size_t index = 0; index < table->width(); ++index) {
          const Column cells = batch->columns[index].Settle();
          const std::lock_guard lock(locks[index]);
          profilers[index].Add(cells);
        }
      }
    });
    for (Profiler& profiler : profilers) profiles.push_back(profiler.Finish());
  });
  return profiles;
}

}  // namespace pqflow::editor
