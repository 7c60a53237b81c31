// cli/progress_bar.h: one line on the terminal that shows how far a run is.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "dataflow/running_queries.h"

namespace pqflow {

// Draws on standard error from its own thread, and clears the line when it ends. A short run never shows it.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  RunningQueries queries;  // Of these, it shows the one that started first.

 private:
  void Animate();
  std::string Line() const;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace pqflow
