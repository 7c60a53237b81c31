#include "dataflow/spread/rerouting.h"

#include "dataflow/spread/refusal.h"
#include "eval/loss_report.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/list.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

PlanRef Imitate(const Plan& plan, std::vector<PlanRef> inputs, const TestedScanner& scan) {
  const SiteScope at(plan.site());
  const Scanner untested = [scan](const ScanRequest& request) { return scan(request, nullptr); };
  PlanRef copy =
      WithStoredRows(MakePlan(plan.context(), "Stand in", plan.type(), std::move(inputs), untested), {scan});
  plan.context().losses->NoteStandIn(copy.get(), &plan);
  return copy;
}

// Access by row, and a filter that is passed down, scan a copy of a plan.
bool IsCopy(const Plan& copy, const Plan& plan) {
  return copy.site() == plan.site() && copy.inputs() == plan.inputs() && copy.label() == plan.label();
}

}  // namespace

PlanRef StandIn(const PlanRef& plan, const TestedScanner& scan) { return Imitate(*plan, {plan}, scan); }

// Steps start their inputs' scans before any row flows, and so before any expression runs. A route therefore
// holds from the start of a scan until its source is asked for.
struct Rerouting::Route {
  std::map<const Plan*, PlanRef> steps;   // Each is taken once.
  std::map<const Plan*, PlanRef> rights;  // A join may scan these again.
  const Plan* source = nullptr;

  Pieces Follow(const Plan& top, const ScanRequest& request, const BoundsTest& test) {
    struct Scope {
      Route* outer;
      ~Scope() { route_ = outer; }
    } const scope{std::exchange(route_, this)};
    Pieces pieces = ScanWhere(top, request.Carrying(), test);
    Reader first = pieces();
    if (steps.contains(source)) throw CannotSpread("a step holds all its input already");
    return first ? Chain(OnePiece(std::move(first)), std::move(pieces)) : OnePiece(nullptr);
  }
};

constinit PQFLOW_THREAD_LOCAL Rerouting::Route* Rerouting::route_ = nullptr;

Rerouting::Rerouting(Context& context, const std::string& output) : activity_{.scan_hook = this} {
  scope_.emplace(&activity_);
  context.losses->Begin(output, {});
}

Activity& Rerouting::Finish() {
  scope_.reset();
  return activity_;
}

PlanRef Rerouting::Redirect(const Plan& plan) {
  if (route_ != nullptr && route_->steps.contains(route_->source)) {
    if (const auto step = route_->steps.extract(&plan)) return step.mapped();
    const auto right = route_->rights.find(&plan);
    return right == route_->rights.end() ? PlanRef() : right->second;
  }
  for (const PlanRef& step : partly_read_) {
    if (IsCopy(plan, *step))
      throw CannotSpread(Format("an expression reads the rows of '{}' again", plan.label()));
  }
  return {};
}

PlanRef Rerouting::Combined(const Step& step, Supply& supply, size_t first_source) {
  std::vector<Lazy> tables;
  for (const Step* input : step.inputs) {
    const size_t sources = input->spreads() ? input->sources : 1;
    const size_t first = std::exchange(first_source, first_source + sources);
    if (!supply.Has(first, sources)) continue;
    if (input->spreads()) {
      tables.emplace_back(Reroute(*input, nullptr, supply, first));
    } else if (supply.TakesWhole(*input, first)) {
      tables.emplace_back(input->plan);
    }
  }
  const SiteScope at(step.plan->site());
  PlanRef combined = Union(step.plan->context(), MakeList(std::move(tables)), step.plan->type(), {step.plan});
  step.plan->context().losses->NoteStandIn(combined.get(), step.plan.get());
  return combined;
}

PlanRef Rerouting::Reroute(const Step& top, const Step* fed, Supply& supply, size_t first_source) {
  CheckStack();
  Route route;
  const auto pass = [&](const Step& step) {
    for (const PlanRef& stage : step.stages) route.steps[stage.get()] = step.plan;
  };
  const Step* step = &top;
  const Step* above = nullptr;
  for (; step != fed && step->kind > Step::Kind::kUnion; above = std::exchange(step, step->inputs[0])) {
    pass(*step);
    if (step->kind != Step::Kind::kSkip && step->kind != Step::Kind::kJoin) continue;
    if (PlanRef other = supply.InPlaceOf(*step, first_source))
      route.steps[step->plan.get()] = std::move(other);
    if (step->kind != Step::Kind::kJoin) continue;
    const PlanRef& right = step->plan->inputs()[1];
    if (const TestedScanner rows = supply.RightTable(*step))
      made_.push_back(route.rights[right.get()] = StandIn(right, rows));
  }

  PlanRef rows;
  if (step->kind == Step::Kind::kUnion) {
    rows = Combined(*step, supply, first_source);
  } else if (step->kind == Step::Kind::kPerFile) {
    if (above != nullptr) partly_read_.push_back(above->plan);
    const TestedScanner scan = supply.Rows(*step, first_source);
    for (; step != step->cut; step = step->inputs[0]) pass(*step);
    rows = StandIn(step->plan, scan);
  } else {
    partly_read_.push_back(step->plan);
    // A source has no inputs, which makes the report count its rows as read.
    rows = Imitate(*step->plan, step->plan->inputs(), supply.Rows(*step, first_source));
  }
  pass(*step);
  route.source = step->plan.get();
  route.steps[route.source] = std::move(rows);

  return made_.emplace_back(StandIn(top.plan, [route, plan = top.plan](const ScanRequest& request,
                                                                       const BoundsTest& test) {
    return DeferPieces([route, plan, request, test] { return Route(route).Follow(*plan, request, test); });
  }));
}

}  // namespace pqflow
