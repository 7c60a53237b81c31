// dataflow/spread/steps.h: what executors can do with each step of a plan. The driver and every executor find
// the same.
#pragma once

#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "table/plan.h"

namespace pqflow {

struct Step {
  enum class Kind : uint8_t {
    kOnDriver,
    kPerFile,  // A row for each file, or some other small table of files. Tasks take ranges of its `cut`.
    // Executors can give the rows of the rest.
    kParts,  // A source that comes in parts.
    kUnion,  // Each input is spread without a shuffle, or else is one task's work.
    kRowWise,
    kSkip,
    kJoin,  // The right table is sent to every task.
    // These shuffle.
    kGroup,
    kDistinct,
    kSort,
  };

  bool spreads() const { return kind > Kind::kPerFile; }
  bool shuffles() const { return kind >= Kind::kGroup; }
  // The inputs whose rows pass through it: all but a join's right table.
  std::span<const Step* const> spine() const {
    return std::span(inputs).first(plan->combined.IsNull() ? std::min<size_t>(inputs.size(), 1)
                                                           : inputs.size());
  }
  // The nearest at or below it on the spine, or null.
  const Step* Shuffle() const;

  PlanRef plan;
  Kind kind = Kind::kOnDriver;
  std::vector<const Step*> inputs;
  std::vector<PlanRef> stages;  // Plans of this process that only keep its rows.
  // For kPerFile: the last step at or below it whose rows depend on each other.
  const Step* cut = nullptr;
  // For kOnDriver: the first step that cannot be spread, and on that one, a clause that says why.
  const Step* blocker = nullptr;
  std::string_view obstacle;
  size_t sources = 1;       // How many feed it, counting each use.
  bool has_spread = false;  // Whether it spreads, or a step below it on the spine does.
  bool has_files = false;   // Whether its spine starts at stored files.
};

// Of all the plans under one.
class Steps {
 public:
  explicit Steps(const PlanRef& root) : root_(&Add(root)) {}
  Steps(const Steps&) = delete;

  const Step& root() const { return *root_; }
  const Step* Find(const Plan& plan) const;  // Null if it is none of them.

  // Each has the same number in every process.
  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t number) const { return steps_[number]; }
  size_t NumberOf(const Step& step) const { return numbers_.at(step.plan.get()); }
  // For a plan that may be gone.
  std::optional<size_t> NumberAt(const void* plan) const;
  // Differs if another process has made another plan.
  uint64_t Fingerprint() const;

 private:
  Step& Add(const PlanRef& plan);

  std::deque<Step> steps_;
  std::map<const void*, size_t> numbers_;
  const Step* root_;
};

// The first cell of the row that is a stored file; or null.
Value StoredFileIn(const Batch& rows, size_t row);

}  // namespace pqflow
