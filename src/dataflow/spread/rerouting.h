// dataflow/spread/rerouting.h: runs a plan's own steps on other rows than those of its sources.
//
// Only the scans that those steps start are changed. An expression that refers to the same listing sees all
// of it.
#pragma once

#include <mutex>

#include "dataflow/spread/steps.h"
#include "table/stored_rows.h"
#include "value/activity.h"
#include "value/per_thread.h"

namespace pqflow {

using TestedScanner = std::function<Pieces(const ScanRequest&, const BoundsTest&)>;

// A table of the same type and step as `plan`. It must live as long as the current activity records losses.
PlanRef StandIn(const PlanRef& plan, const TestedScanner& scan);

// A source's number counts those before it under the step that is rerouted.
class Supply {
 public:
  virtual ~Supply() = default;

  // Whether any of these sources has rows to give.
  virtual bool Has(size_t /*first*/, size_t /*count*/) { return true; }
  // For a kPerFile step, the rows of its cut.
  virtual TestedScanner Rows(const Step& source, size_t number) = 0;
  // For a union's input that cannot be spread: whether to read it.
  virtual bool TakesWhole(const Step& /*input*/, size_t /*number*/) { return false; }
  // These may give null, for no change.
  virtual TestedScanner RightTable(const Step& /*join*/) { return nullptr; }
  virtual PlanRef InPlaceOf(const Step& /*skip_or_join*/, size_t /*first_source*/) { return {}; }
};

// An activity of its own, for as long as it lives. Its scans throw CannotSpread if an expression goes round
// the changes and reads all the data.
class Rerouting final : ScanHook {
 public:
  // Its losses are judged as those of the output of that name.
  Rerouting(Context& context, const std::string& output);
  Rerouting(const Rerouting&) = delete;

  // `top` with the supply's rows in place of its sources, or of the step `fed` if that is not null.
  PlanRef Reroute(const Step& top, const Step* fed, Supply& supply, size_t first_source = 0);
  // What it did. It is no longer the current activity after this.
  Activity& Finish();

 private:
  struct Route;

  PlanRef Redirect(const Plan& plan) override;
  PlanRef Combined(const Step& step, Supply& supply, size_t first_source);

  static constinit PQFLOW_THREAD_LOCAL Route* route_;  // That of the scan which this thread is starting.

  std::vector<PlanRef> made_;
  std::vector<PlanRef> partly_read_;
  Activity activity_;
  std::optional<ActivityScope> scope_;
};

}  // namespace pqflow
