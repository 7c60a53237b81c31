#include "dataflow/explain.h"

#include <algorithm>
#include <set>

#include "dataflow/analyze.h"
#include "dataflow/display.h"
#include "dataflow/fast_copy.h"
#include "dataflow/grid.h"
#include "dataflow/outputs.h"
#include "dataflow/report.h"
#include "dataflow/spread/placement.h"
#include "storage/network/secrets.h"
#include "syntax/parser.h"
#include "value/literal.h"

namespace pqflow {
namespace {

constexpr size_t kLabelWidth = 52;

std::string Entry(std::string_view heading, std::string_view text) {
  return Format("  {:13}{}\n", heading, Printable(text));
}

std::string Where(const Site* site) {
  if (site == nullptr || site->source == nullptr) return {};
  const std::string& name = site->step.empty() ? site->query : site->step;
  return Format("{}{}({})", name.empty() ? "" : syntax::QuoteIdentifier(name), name.empty() ? "" : " ",
                site->source->Describe(site->span.begin));
}

// A step's only input goes under it, so that a long query does not drift to the right.
void DrawPlan(const Plan* plan, std::string margin, const std::string& inner_margin,
              std::set<const Plan*>& drawn, std::string& text) {
  CheckStack();
  for (;; plan = plan->inputs()[0].get(), margin = inner_margin) {
    const bool repeated = !drawn.insert(plan).second;
    const std::string label = margin + Printable(plan->label()) + (repeated ? " (as above)" : "");
    const std::string where = Printable(Where(plan->site()));
    const size_t padding = where.empty() ? 0 : kLabelWidth + 2 - std::min(kLabelWidth, DisplayWidth(label));
    text += Format("{}{:{}}{}\n", label, "", padding, where);
    if (repeated) return;
    if (plan->inputs().size() != 1) break;
  }
  for (const PlanRef& input : plan->inputs()) {
    const bool last = &input == &plan->inputs().back();
    DrawPlan(input.get(), inner_margin + (last ? "└ " : "├ "), inner_margin + (last ? "  " : "│ "), drawn,
             text);
  }
}

// Counts a table's pieces and reads its first rows, which shows whether their expressions are interpreted.
// Where a step would read all its input for that, it looks at the input instead.
class Survey {
 public:
  explicit Survey(const Plan& table) {
    activity_.only_surveys = true;
    const ActivityScope working(&activity_);
    Visit(table);
  }

  const Activity& activity() const { return activity_; }
  size_t pieces() const { return pieces_; }

 private:
  void Visit(const Plan& table) {
    if (!seen_.insert(&table).second) return;
    try {
      const Pieces pieces = table.Scan({table.AllColumns()});
      const Reader first = pieces();
      size_t count = 1;
      for (; first && pieces(); ++count) table.context().CheckCancelled();
      pieces_ = std::max(pieces_, count);
      if (first) first();
    } catch (const Fault& fault) {
      if (Failure(fault.error).reason != Activity::kNeedsAllRows) throw;
      for (const PlanRef& input : table.inputs()) Visit(*input);
    }
  }

  Activity activity_;
  std::set<const Plan*> seen_;
  size_t pieces_ = 1;
};

std::string DescribeDestinations(Session& session, const Query& query) {
  std::string text;
  try {
    for (const Destination& destination : DestinationsOf(session, query)) {
      const WriteRequest& write = destination.write;
      const bool appends = write.method == UpdateMethod::kAppend;
      const std::string how =
          destination.file
              ? "file"
              : Format("{}, {} schema", appends ? "append" : "replace",
                       appends || write.fixed_schema || destination.database ? "fixed" : "dynamic");
      text += Entry("destination", Format("{} ({})", write.destination.path, how));
    }
  } catch (const Fault& fault) {
    // The plan is still worth seeing, since --to can write it elsewhere.
    text += Entry("destination", Failure(fault.error).message);
  }
  return text;
}

// Empty if nothing does, for the first destination.
std::string WhatPreventsFastCopy(Session& session, const Query& query, const PlanRef& table) {
  try {
    const Destination destination = DestinationsOf(session, query).front();
    if (destination.file || destination.database) return "No: the destination is not a Delta table.";
    const auto obstacle = FindFastCopyObstacle(*destination.MapColumns(table), destination.write);
    if (!obstacle) return {};
    if (obstacle->label.empty()) return Format("No: {}.", obstacle->why);
    return Format("No: prevented by {}, {}: {}.", Where(obstacle->step), obstacle->label, obstacle->why);
  } catch (const Fault&) {
    return "No: the query cannot be written to its destination.";
  }
}

std::string ExplainQuery(Session& session, const Query& query) {
  Context& context = session.context();
  Activity planning;
  {
    const ActivityScope working(&planning);
    if (HasNothingToWrite(session, query)) return {};
    query.value.Force();
  }
  std::string text = Printable(query.name) + '\n';
  const Value& value = query.value.Force();
  if (!value.Is(Kind::kTable))
    return text + Entry("value", Brief(value) + ", which is not a table and has no plan");

  const PlanRef table = AsPlan(value);
  const Survey survey(*table);
  if (const std::string obstacle = WhatPreventsFastCopy(session, query, table); obstacle.empty()) {
    text += Entry("engine", kFastCopyLabel) + Entry("why", kWhyFastCopy);
  } else {
    text += Entry("engine", EngineLabel(context, survey.activity(), survey.pieces()));
    text += Entry("why", WhyThisEngine(context, survey.activity(), survey.pieces()));
    text += Entry("fast copy", obstacle);
  }
  text += Entry("on Spark", ExplainPlacement(table, planning.measures.bytes_read));
  if (const auto& key = table->schema().partition_key) text += Entry("key", CommaSeparated(*key));
  std::vector<std::string> columns;
  columns.reserve(table->width());
  for (size_t i = 0; i < table->width(); ++i) {
    columns.push_back(Format("{} ({})", table->names()[i], ColumnTypeName(table->schema().types[i])));
  }
  text += Entry("columns", CommaSeparated(columns)) + DescribeDestinations(session, query);
  const Value skipped = Option(query.attributes, "PreviewOnlySteps");
  if (!skipped.IsNull()) text += Entry("skips", ToLiteral(skipped) + ", marked as preview only");
  text += "  plan, last step first\n";
  std::set<const Plan*> drawn;
  DrawPlan(table.get(), "    ", "    ", drawn, text);
  return text;
}

}  // namespace

std::string Explain(Session& session, bool analyze) {
  std::string text;
  session.Guard([&] {
    for (const Query* query : CandidateOutputs(session)) {
      const std::string analysis = analyze ? Analyze(session, *query) : "";
      const std::string part = ExplainQuery(session, *query) + analysis;
      text += (text.empty() || part.empty() ? "" : "\n") + part;
    }
  });
  return text.empty() ? "No query has a destination or is a staged table. Name one with --query.\n"
                      : Secrets::Redact(text);
}

}  // namespace pqflow
