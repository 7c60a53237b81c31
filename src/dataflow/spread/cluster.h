// dataflow/spread/cluster.h: what a run needs of the machines that share its work.
//
// The cluster schedules tasks, repeats those that are lost, and moves their blocks. It understands none of
// the bytes.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pqflow {

struct ClusterSettings {
  size_t slots = 1;  // Tasks that run at once.
  size_t task_threads = 1;
  std::optional<int64_t> task_bytes;  // Of input. If unset, it follows from the input and the slots.
  // If not, a group adds fractions up task by task, which may change a sum's last digits.
  bool exact_sums = true;
};

// Each of its tasks is a Task (task.h), made from the job, the secrets and its number.
struct Stage {
  std::string title;
  std::string job;
  std::string secrets;  // Never to be stored or shown.
  size_t tasks = 0;
  std::vector<size_t> chosen;   // The tasks to run. All of them, if they send blocks.
  std::optional<size_t> input;  // The stage whose partitions its tasks receive, each that of its own number.
  size_t partitions = 0;        // To which they send blocks.
};

struct StageResult {
  size_t id = 0;
  std::vector<std::string> reports;  // Of one attempt at each chosen task.
};

// Any thread may call it. A call ends early once `stopping` is set, and throws a Fault if it fails.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual StageResult Run(const Stage& stage, const std::atomic<bool>& stopping) = 0;
  // The blocks of these partitions, which ascend, in the order in which they were sent.
  virtual std::vector<std::string> Fetch(size_t stage, const std::vector<size_t>& partitions,
                                         const std::atomic<bool>& stopping) = 0;

  ClusterSettings settings;
};

}  // namespace pqflow
