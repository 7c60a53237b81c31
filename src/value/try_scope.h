// value/try_scope.h: whether the code that is running stands inside a `try`.
#pragma once

#include <utility>

#include "value/per_thread.h"

namespace pqflow {

// A thunk runs as it stood where it was made, whoever forces it.
class TryScope {
 public:
  explicit TryScope(bool inside) : outer_(std::exchange(inside_, inside)) {}
  TryScope(const TryScope&) = delete;
  ~TryScope() { inside_ = outer_; }

  static bool inside() { return inside_; }

 private:
  static inline constinit PQFLOW_THREAD_LOCAL bool inside_ = false;

  bool outer_;
};

}  // namespace pqflow
