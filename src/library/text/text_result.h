// library/text/text_result.h: text that a kernel returns without allocating.
#pragma once

#include <string>

#include "column/builder.h"
#include "value/per_thread.h"

namespace pqflow {

// This thread's buffer, emptied. Evaluate nothing while it is in use.
inline std::string& Scratch() {
  PQFLOW_THREAD_LOCAL std::string scratch;
  scratch.clear();
  return scratch;
}

struct TextResult {
  TextResult() = default;
  // Static, or part of an argument.
  TextResult(TextView borrowed) : text(borrowed) {}
  // What Scratch holds, which the receiver must copy before Scratch is called again.
  static TextResult Made(const std::string& scratch) {
    TextResult result(TextView::Of(scratch));
    result.made = true;
    return result;
  }

  TextView text;
  bool made = false;
};

// These two let a Scalar kernel return one.
inline void Put(ColumnBuilder& out, const TextResult& result) {
  result.made ? out.AppendText(result.text) : out.AppendBorrowed(result.text);
}
inline Lazy Box(const TextResult& result) { return Value(result.text); }

// Throws before a text that is too long is made.
inline void CheckTextSize(size_t bytes) {
  if (bytes >= kMaxTextBytes) throw Fault{ExpressionError("The resulting text would be longer than 2 GB.")};
}

}  // namespace pqflow
