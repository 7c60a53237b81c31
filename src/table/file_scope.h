// table/file_scope.h: the file whose table this thread is reading for an expand, for rows that do not know
// it.
#pragma once

#include <string>
#include <utility>

#include "value/per_thread.h"

namespace pqflow {

class FileScope {
 public:
  explicit FileScope(const std::string& file) : outer_(std::exchange(file_, &file)) {}
  FileScope(const FileScope&) = delete;
  ~FileScope() { file_ = outer_; }

  // Empty outside any.
  static std::string file() { return file_ != nullptr ? *file_ : ""; }

 private:
  static inline constinit PQFLOW_THREAD_LOCAL const std::string* file_ = nullptr;

  const std::string* outer_;
};

}  // namespace pqflow
