// value/nesting.h: a limit for work that goes all the way into a value, which may contain itself.
#pragma once

#include "value/error.h"
#include "value/per_thread.h"
#include "value/thread.h"

namespace pqflow {

// One for each level. The stack alone would allow millions, and take many seconds to unwind.
class Nesting {
 public:
  Nesting() {
    constexpr int kMostLevels = 100'000;
    CheckStack();
    if (depth_ == kMostLevels)
      throw Fault{ExpressionError("This value is nested too deeply.")
                      .WithHint("Look for a value that contains itself.")};
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  static inline constinit PQFLOW_THREAD_LOCAL int depth_ = 0;
};

}  // namespace pqflow
