// dataflow/watchdog.h: stops a session's work when the user asks, its time is up, or memory runs out.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "dataflow/options.h"
#include "value/error.h"

namespace pqflow {

class Watchdog {
 public:
  explicit Watchdog(const Options& options);

  // For Context::cancelled.
  const std::atomic<bool>* stopping() const { return &stopping_; }
  // The limit that was passed, or no error.
  Error overrun() const;

 private:
  void Watch(const std::stop_token& done, const Options& options);

  std::atomic<bool> stopping_;
  mutable std::mutex mutex_;
  Error overrun_;
  std::jthread thread_;
};

}  // namespace pqflow
