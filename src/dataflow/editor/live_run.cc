#include "dataflow/editor/live_run.h"

namespace pqflow::editor {

void LiveRun::Start(const std::string& path, Options options, RunRequest request) {
  const std::lock_guard lock(mutex_);
  if (state_.running) throw UsageError("A run is under way. Wait for it, or cancel it.");
  state_ = {.running = true};
  start_ = SteadySeconds();
  cancelled_ = false;
  options.cancelled = &cancelled_;
  request.on_query = std::ref(under_way_);
  thread_ = std::jthread([this, path, options, request] { Work(path, options, request); });
}

void LiveRun::Work(const std::string& path, const Options& options, const RunRequest& request) {
  RunState ended;
  try {
    RunReport report;
    try {
      Session session(LoadDefinition(path), options);
      report = RunDataflow(session, request);
    } catch (const Failure& failure) {
      report = RecordFailedStart(path, options, failure);
    }
    ended.report = ReportAsJson(report);
    on_report_(report);
  } catch (const std::exception& problem) {
    ended.error = problem.what();
  }
  const std::lock_guard lock(mutex_);
  state_ = std::move(ended);
}

RunState LiveRun::State() const {
  const std::lock_guard lock(mutex_);
  RunState state = state_;
  if (state.running) state.seconds = SteadySeconds() - start_;
  state.queries = under_way_.Now();
  return state;
}

}  // namespace pqflow::editor
