// dataflow/spread/task.h: one attempt at one task of a stage, on an executor.
//
// Attempts share nothing, so any number may run, at once or not. Only the files in the report that the driver
// gets are ever committed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "dataflow/spread/cluster.h"

namespace pqflow {

// One thread at a time. Any call may throw a Failure, for a fault of the executor and not of the query.
class Task {
 public:
  Task(std::string_view job, std::string_view secrets, size_t number);
  ~Task();

  // Before Run, in any order.
  void Receive(size_t sender, size_t number, std::string_view bytes);
  // Returns the report.
  std::string Run();

  struct Block {
    size_t partition = 0;
    size_t number = 0;
    std::string bytes;
  };
  // After Run: the next that it sends.
  std::optional<Block> NextBlock();

 private:
  class Attempt;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace pqflow
