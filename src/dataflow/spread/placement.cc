#include "dataflow/spread/placement.h"

#include "dataflow/display.h"

namespace pqflow {
namespace {

constexpr int64_t kMostPlanningBytes = 32'000'000;

// Last step first.
std::string DescribeExchanges(const Step* step) {
  std::string text;
  for (; !step->inputs.empty(); step = step->inputs[0]) {
    if (step->shuffles()) text.insert(0, Format(" '{}' uses a shuffle.", step->plan->label()));
    if (step->kind == Step::Kind::kJoin)
      text.insert(0, Format(" '{}' broadcasts its right table.", step->plan->label()));
  }
  return text;
}

}  // namespace

std::string WhatPreventsSpreading(const Context& context, int64_t planning_bytes) {
  if (!context.settings.partitioned) return "partitioned compute is off";
  if (context.mentions_volatile)
    return "the definition uses random values, which would differ from task to task";
  if (planning_bytes <= kMostPlanningBytes) return {};
  return Format("making the plan reads {}, which every task would read again", ByteSize(planning_bytes));
}

std::string AllOnDriver(std::string_view why) {
  return Format("The driver runs every step, because {}.", why);
}

std::string OnDriverFrom(const Step& step, std::string_view why) {
  return Format("The driver runs '{}' and the steps after it, because {}.", step.plan->label(), why);
}

std::string WhyOnDriver(const Step& step) {
  if (step.spreads()) return {};
  if (step.kind == Step::Kind::kPerFile) return AllOnDriver("none expands the files");
  return OnDriverFrom(*step.blocker, step.blocker->obstacle);
}

std::string ExplainPlacement(const PlanRef& table, int64_t planning_bytes) {
  if (const std::string why = WhatPreventsSpreading(table->context(), planning_bytes); !why.empty())
    return AllOnDriver(why);
  const Steps steps(table);
  const Step& last = steps.root();
  if (last.spreads()) return "Executors run every step." + DescribeExchanges(&last);
  return WhyOnDriver(last) +
         (last.has_spread ? " Executors run the steps before it." + DescribeExchanges(&last) : "");
}

}  // namespace pqflow
