#include "dataflow/print.h"

#include "dataflow/files/text_stream.h"
#include "dataflow/grid.h"
#include "dataflow/losses/verdict.h"
#include "dataflow/outputs.h"
#include "eval/loss_report.h"
#include "format/json/json_writer.h"
#include "table/operators.h"
#include "value/list.h"
#include "value/literal.h"

namespace pqflow {
namespace {

void Stream(const Plan& table, const TextLayout& layout, const PrintRequest& request) {
  RecordFindings(table, StreamText(table, layout, {.write = request.write, .prompt = true}).findings);
}

// For CSV: a record is one row, a list one column, and any other value one cell.
PlanRef AsRows(Context& context, const Value& value) {
  if (value.Is(Kind::kTable)) return AsPlan(value);
  if (value.Is(Kind::kRecord)) {
    return FromCells(context, TableType(value.AsRecord().names()), {value.AsRecord().fields()});
  }
  const Value items = value.Is(Kind::kList) ? value : MakeList({value});
  std::vector<std::vector<Lazy>> rows;
  for (const Lazy& item : items.AsList()) rows.push_back({item});
  return FromCells(context, TableType(MakeNames({"Value"})), rows);
}

void PrintValue(Context& context, const Value& value, const PrintRequest& request) {
  const ErrorSink on_error = [&](const Error& error) { context.losses->Record({.first = error}); };
  const bool is_table = value.Is(Kind::kTable);
  switch (request.format) {
    case PrintFormat::kTable:
      return request.write(DrawValue(value, on_error));
    case PrintFormat::kM:
      if (is_table) return Stream(*AsPlan(value), LiteralLayout(*AsPlan(value)), request);
      return request.write(ToLiteral(value) + '\n');
    case PrintFormat::kJson: {
      if (is_table) return Stream(*AsPlan(value), JsonLayout(*AsPlan(value)), request);
      std::string json;
      AppendJson(json, value, on_error);
      return request.write(json + '\n');
    }
    case PrintFormat::kCsv: {
      const PlanRef table = AsRows(context, value);
      return Stream(*table, CsvLayout(*table, {.escapes_controls = request.to_terminal}), request);
    }
  }
}

}  // namespace

std::vector<CountedLoss> Print(Session& session, const PrintRequest& request) {
  Context& context = session.context();
  for (const std::string_view name : LossRuleNames()) context.losses->Accept(FindLossRule(name).value());
  std::vector<CountedLoss> losses;
  session.Guard([&] {
    PrintValue(context, OnlyOutput(session).value.Force(), request);
    for (const LossSummary& loss : context.losses->Judge().counted) {
      if (CanStop(loss.rule)) losses.push_back(AsCounted(loss));
    }
  });
  return losses;
}

}  // namespace pqflow
