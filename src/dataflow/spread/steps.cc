#include "dataflow/spread/steps.h"

#include <algorithm>

#include "library/files/folder_table.h"
#include "table/group.h"
#include "table/join.h"
#include "table/sort.h"
#include "table/step_facts.h"
#include "value/binary.h"
#include "value/compare.h"

namespace pqflow {
namespace {

using StepKind = Step::Kind;

// Combining a table with itself doubles them each time.
constexpr size_t kMostSources = 1'000'000;

void Block(Step& step, std::string_view why) {
  step.kind = StepKind::kOnDriver;
  step.blocker = &step;
  step.obstacle = why;
}

void CutAt(Step& step, const Step* cut) {
  step.kind = StepKind::kPerFile;
  step.cut = cut;
}

void JudgeSource(Step& step) {
  const Plan& plan = *step.plan;
  step.has_files = true;
  step.kind = StepKind::kParts;
  if (FactsOf<SourceParts>(plan) != nullptr) return;
  if (FactsOf<PortableListing>(plan) != nullptr ||
      (plan.buffered && plan.buffered->rows > 0 && !StoredFileIn(*plan.buffered, 0).IsNull()))
    return CutAt(step, &step);
  const auto* file = FactsOf<FilePieces>(plan);
  step.has_files = file != nullptr && LocationOfFile(file->binary.AsBinary());
  if (!step.has_files)
    return Block(step, "it is not a folder, a Delta table, or a CSV or Parquet file in storage");
  if (!file->obstacle.empty()) Block(step, file->obstacle);
}

void JudgeUnion(Step& step) {
  if (std::ranges::all_of(step.inputs, [](const Step* input) { return input->kind == StepKind::kPerFile; }))
    return CutAt(step, &step);
  step.kind = StepKind::kUnion;
  step.sources = 0;
  for (const Step* input : step.inputs) {
    if (input->spreads() ? input->Shuffle() != nullptr : input->has_spread)
      return Block(step, "one of its tables comes from a shuffle or from the driver");
    step.sources += input->spreads() ? input->sources : 1;
  }
  if (!step.has_files) return Block(step, "none of its tables comes from stored files");
  if (step.sources > kMostSources) Block(step, "it has too many tables");
}

void JudgeJoin(Step& step, const JoinSpec& join) {
  step.kind = StepKind::kJoin;
  if (KeepsLoneRight(join.kind))
    return Block(step, "it keeps right rows by whether any left row matches them");
  for (const Step* left = &step; !left->inputs.empty();) {
    left = left->inputs[0];
    if (left == step.inputs[1]) return Block(step, "it joins a table to itself");
  }
}

// As if its input were spread.
void JudgeOperation(Step& step) {
  const Plan& plan = *step.plan;
  if (const auto* join = FactsOf<JoinSpec>(plan)) return JudgeJoin(step, *join);
  if (plan.flow != RowFlow::kMixes) {
    step.kind = StepKind::kRowWise;
  } else if (FactsOf<SkipsRows>(plan) != nullptr) {
    step.kind = StepKind::kSkip;
  } else if (FactsOf<RowKey>(plan) != nullptr) {
    step.kind = StepKind::kDistinct;
  } else if (const auto* order = FactsOf<RowOrder>(plan)) {
    step.kind = StepKind::kSort;
    if (std::ranges::any_of(order->keys({0, std::vector<Column>(plan.width())}),
                            [](const SortKey& key) { return key.compare != nullptr; }))
      Block(step, "it has a comparer of its own");
  } else if (const auto* group = FactsOf<GroupSpec>(plan); group != nullptr && !group->local) {
    step.kind = StepKind::kGroup;
    if (group->compare) Block(step, "it has a comparer of its own");
  } else {
    Block(step, "it needs the rows together and in order");
  }
}

void Judge(Step& step) {
  if (step.inputs.empty()) return JudgeSource(step);
  if (!step.plan->combined.IsNull()) return JudgeUnion(step);
  const Step& input = *step.inputs[0];
  const RowFlow flow = step.plan->flow;
  if (input.kind == StepKind::kOnDriver) {
    step.blocker = input.blocker;
  } else if (input.kind == StepKind::kPerFile && step.inputs.size() == 1 && flow != RowFlow::kSplits) {
    CutAt(step, flow == RowFlow::kKeeps ? input.cut : &step);
  } else {
    step.sources = input.spreads() ? input.sources : 1;
    JudgeOperation(step);
  }
}

}  // namespace

const Step* Step::Shuffle() const {
  const Step* step = this;
  while (step->kind > Kind::kUnion && !step->shuffles()) step = step->inputs[0];
  return step->shuffles() ? step : nullptr;
}

Step& Steps::Add(const PlanRef& plan) {
  CheckStack();
  if (const std::optional<size_t> known = NumberAt(plan.get())) return steps_[*known];
  // Only the driver stages a query.
  if (FactsOf<StagesRows>(*plan) != nullptr) {
    Step& staged = Add(plan->inputs()[0]);
    staged.stages.push_back(plan);
    numbers_[plan.get()] = NumberOf(staged);
    return staged;
  }
  std::vector<const Step*> inputs;
  for (const PlanRef& input : plan->inputs()) inputs.push_back(&Add(input));
  numbers_[plan.get()] = steps_.size();
  Step& step = steps_.emplace_back(Step{.plan = plan, .inputs = std::move(inputs)});
  step.has_files = std::ranges::any_of(step.spine(), &Step::has_files);
  Judge(step);
  step.has_spread = step.spreads() || std::ranges::any_of(step.spine(), &Step::has_spread);
  return step;
}

std::optional<size_t> Steps::NumberAt(const void* plan) const {
  const auto found = numbers_.find(plan);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

const Step* Steps::Find(const Plan& plan) const {
  const std::optional<size_t> number = NumberAt(&plan);
  return number ? &steps_[*number] : nullptr;
}

uint64_t Steps::Fingerprint() const {
  std::string facts;
  for (const Step& step : steps_) {
    facts += Format("\n{}", static_cast<int>(step.kind));
    for (const Step* input : step.inputs) facts += Format(" {}", NumberOf(*input));
    for (const std::string& name : step.plan->names().all()) facts += Format(",{}", name);
  }
  return HashText(facts);
}

Value StoredFileIn(const Batch& rows, size_t row) {
  for (const Column& column : rows.columns) {
    if (column.absent() || column.storage() != Storage::kBoxed || column.vector().source) continue;
    const Lazy cell = column.At(row);
    if (cell.is_value() && cell.value().Is(Kind::kBinary) && LocationOfFile(cell.value().AsBinary()))
      return cell.value();
  }
  return {};
}

}  // namespace pqflow
