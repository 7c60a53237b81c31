// dataflow/spread/spread_output.h: one output of a run on a cluster.
//
// Executors write a Delta table themselves if they can run every step. Otherwise the driver runs the plan as
// on one machine, and a scan that reaches a step which they can run gets its rows from them.
#pragma once

#include <memory>
#include <mutex>

#include "dataflow/outputs.h"
#include "dataflow/runs/output_graph.h"
#include "dataflow/spread/spread_run.h"
#include "table/bounds.h"

namespace pqflow {

class Steps;        // steps.h
struct Step;        // steps.h
struct StageScope;  // stages.h

// It serves the current activity's scans for as long as it lives. Make it as soon as `table` is made.
class SpreadOutput final : ScanHook {
 public:
  SpreadOutput(SpreadRun& run, const OrderedOutput& output, const Destination& destination, PlanRef table,
               bool new_files_only);
  SpreadOutput(const SpreadOutput&) = delete;
  ~SpreadOutput() override;

  // As WriteTable, to the destination.
  WriteResult WriteTable();
  // QueryReport::why, from what it would be on one machine.
  std::string Why(const std::string& alone) const;

 private:
  PlanRef Redirect(const Plan& plan) override;
  Pieces Scan(const PlanRef& plan, const Step& step, const ScanRequest& request, const BoundsTest& test);
  WriteResult WriteOnExecutors();
  // Throws `fault` unless it is a CannotSpread.
  void KeepOnDriver(const Step& top, const Fault& fault);
  bool KeepFrom(const Step& step, const Step* first);

  const Destination& destination_;
  const PlanRef table_;
  std::unique_ptr<const Steps> steps_;  // Null if nothing may be spread.
  std::unique_ptr<StageScope> scope_;

  std::mutex mutex_;
  std::set<const Step*> on_driver_;
  std::map<const Step*, size_t> scans_;
  std::map<const Plan*, PlanRef> stand_ins_;
  std::vector<std::string> reasons_;
  bool had_too_little_ = false;
};

}  // namespace pqflow
