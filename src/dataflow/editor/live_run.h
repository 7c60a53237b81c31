// dataflow/editor/live_run.h: a run in the background, which any thread may watch or cancel.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "dataflow/run.h"
#include "dataflow/running_queries.h"

namespace pqflow::editor {

struct RunState {
  bool running = false;
  double seconds = 0;
  std::vector<QueryProgress> queries;  // Those under way.
  // Once it has ended: its report, as JSON, or why it never became a run.
  std::string report, error;
};

class LiveRun {
 public:
  // `on_report` is called as each run ends, on that run's thread.
  explicit LiveRun(std::function<void(const RunReport&)> on_report) : on_report_(std::move(on_report)) {}
  ~LiveRun() { Cancel(); }

  // Runs what is saved at `path`. Throws a UsageError while another run is under way.
  void Start(const std::string& path, Options options, RunRequest request);
  void Cancel() { cancelled_ = true; }
  RunState State() const;

 private:
  void Work(const std::string& path, const Options& options, const RunRequest& request);

  const std::function<void(const RunReport&)> on_report_;
  std::atomic<bool> cancelled_{false};
  mutable std::mutex mutex_;
  RunState state_;
  double start_ = 0;
  RunningQueries under_way_;
  std::jthread thread_;
};

}  // namespace pqflow::editor
