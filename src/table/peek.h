// table/peek.h: marks a look at a table's first rows, such as its header, which reports do not count as read.
#pragma once

#include <utility>

#include "value/per_thread.h"

namespace pqflow {

class PeekScope {
 public:
  PeekScope() : outer_(std::exchange(active_, true)) {}
  PeekScope(const PeekScope&) = delete;
  ~PeekScope() { active_ = outer_; }

  static bool active() { return active_; }  // On this thread.

 private:
  static inline constinit PQFLOW_THREAD_LOCAL bool active_ = false;

  bool outer_;
};

}  // namespace pqflow
