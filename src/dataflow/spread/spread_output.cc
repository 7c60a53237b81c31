#include "dataflow/spread/spread_output.h"

#include <algorithm>

#include "dataflow/display.h"
#include "dataflow/spread/attempt_files.h"
#include "dataflow/spread/placement.h"
#include "dataflow/spread/refusal.h"
#include "dataflow/spread/rerouting.h"
#include "dataflow/spread/stages.h"
#include "table/stages.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

// A step may start over, or an output's types widen. More scans than this come from a loop.
constexpr size_t kMostScans = 4;

constinit PQFLOW_THREAD_LOCAL const Plan* scanned_as_it_is = nullptr;

int64_t BytesReadSoFar() {
  Activity& activity = *CurrentActivity();
  const std::lock_guard lock(activity.mutex);
  return activity.measures.bytes_read + ActivityScope::Current()->measures().bytes_read;
}

}  // namespace

SpreadOutput::SpreadOutput(SpreadRun& run, const OrderedOutput& output, const Destination& destination,
                           PlanRef table, bool new_files_only)
    : destination_(destination), table_(std::move(table)) {
  const int64_t planning_bytes =
      run.AddPlanningBytes(output.query->name, output.queries_used, BytesReadSoFar());
  const std::string why =
      new_files_only ? "it loads only new files" : WhatPreventsSpreading(run.context(), planning_bytes);
  if (!why.empty()) {
    reasons_.push_back(AllOnDriver(why));
    return;
  }
  steps_ = std::make_unique<Steps>(table_);
  scope_ = std::make_unique<StageScope>(run, *steps_,
                                        Job{.query = output.query->name,
                                            .mappings = destination.mappings,
                                            .fingerprint = steps_->Fingerprint()});
  if (!steps_->root().spreads()) reasons_.push_back(WhyOnDriver(steps_->root()));
  for (const auto& [site, seconds] : ActivityScope::Current()->measures().step_seconds)
    run.sites().Know(site);
  for (size_t number = 0; number < steps_->size(); ++number) {
    const Step& step = (*steps_)[number];
    run.sites().Know(step.plan->site());
    if (step.spreads()) CurrentActivity()->scan_hook = this;
  }
}

SpreadOutput::~SpreadOutput() {
  if (steps_) CurrentActivity()->scan_hook = nullptr;
}

PlanRef SpreadOutput::Redirect(const Plan& plan) {
  if (std::exchange(scanned_as_it_is, nullptr) == &plan) return {};
  const Step* step = steps_->Find(plan);
  if (step == nullptr || !step->spreads()) return {};
  const std::lock_guard lock(mutex_);
  if (on_driver_.contains(step)) return {};
  PlanRef& stand_in = stand_ins_[&plan];
  if (!stand_in) {
    stand_in =
        StandIn(PlanRef(&plan), [this, &plan, step](const ScanRequest& request, const BoundsTest& test) {
          return DeferPieces(
              [this, &plan, step, request, test] { return Scan(PlanRef(&plan), *step, request, test); });
        });
  }
  return stand_in;
}

Pieces SpreadOutput::Scan(const PlanRef& plan, const Step& step, const ScanRequest& request,
                          const BoundsTest& test) {
  // The first few rows are quicker to read here, unless they depend on all the others.
  if (request.expected_rows == SIZE_MAX || step.kind == Step::Kind::kSort ||
      step.kind == Step::Kind::kGroup) {
    try {
      if (const std::lock_guard lock(mutex_); ++scans_[&step] > kMostScans)
        throw CannotSpread("an expression reads a step again and again");
      return Stages(*scope_).Collect(step, request.columns);
    } catch (const Fault& fault) {
      KeepOnDriver(step, fault);
    }
  }
  scanned_as_it_is = plan.get();
  return ScanWhere(*plan, request.Carrying(), test);
}

void SpreadOutput::KeepOnDriver(const Step& top, const Fault& fault) {
  if (!HasReason(fault.error, kCannotSpread)) throw fault;
  const std::string why = fault.error->message.AsString();
  const Value& number = fault.error->detail;
  const Step* first = number.IsNull() ? nullptr : &(*steps_)[number.AsInt64()];
  const std::lock_guard lock(mutex_);
  KeepFrom(top, first);
  if (why == kTooLittleData) {
    had_too_little_ = true;
    return;
  }
  const std::string reason =
      first != nullptr ? OnDriverFrom(*first, why)
      : &top == &steps_->root()
          ? AllOnDriver(why)
          : Format("The driver runs '{}' and the steps before it, because {}.", top.plan->label(), why);
  if (!std::ranges::contains(reasons_, reason)) reasons_.push_back(reason);
}

// Marks the steps from `first` up to this one, or else all. False if it is not among them.
bool SpreadOutput::KeepFrom(const Step& step, const Step* first) {
  CheckStack();
  if (!step.spreads()) return false;
  bool kept = first == nullptr || first == &step;
  for (const Step* input : step.spine()) kept |= KeepFrom(*input, first);
  if (kept) on_driver_.insert(&step);
  return kept;
}

WriteResult SpreadOutput::WriteTable() {
  try {
    if (steps_ && steps_->root().spreads()) return WriteOnExecutors();
  } catch (const delta::CommitInDoubt&) {
    throw;
  } catch (const Fault& fault) {
    KeepOnDriver(steps_->root(), fault);
  }
  return pqflow::WriteTable(table_, destination_.write);
}

WriteResult SpreadOutput::WriteOnExecutors() {
  const WriteRequest& request = destination_.write;
  const delta::Snapshot base = delta::ReadSnapshot(request.destination);
  delta::CheckWritable(base, request.destination.path, request.method == UpdateMethod::kReplace);
  OutputSchema schema(*table_, base, request);
  WritePass pass(*table_, request, schema);
  AttemptFiles attempts(request.destination, schema.partition_columns().size());
  std::vector<WrittenPart> parts =
      Stages(*scope_).Write(steps_->root(), request, schema, attempts.commit_id());
  std::vector<delta::NewFile> files;
  for (const WrittenPart& part : parts) files.append_range(part.files);
  attempts.Claim(files);
  for (WrittenPart& part : parts) pass.Adopt(std::move(part));
  return pass.Commit(base);
}

std::string SpreadOutput::Why(const std::string& alone) const {
  std::string why = alone;
  if (scope_ && scope_->tasks > 0) {
    // In place of the sentence about this machine's threads.
    why.replace(
        0, why.find(". ") + 1,
        Format("Executors ran {} in {}.", Counted(scope_->tasks, "task"), Counted(scope_->stages, "stage")));
    if (destination_.file || destination_.database)
      why += " The driver writes the rows, since the destination is no Delta table.";
  } else if (had_too_little_) {
    return why + ' ' + AllOnDriver(kTooLittleData);
  }
  for (const std::string& reason : reasons_) why += ' ' + reason;
  return why;
}

}  // namespace pqflow
