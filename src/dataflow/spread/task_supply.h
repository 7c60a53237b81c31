// dataflow/spread/task_supply.h: the rows that one task's steps start from.
#pragma once

#include "dataflow/spread/job.h"
#include "dataflow/spread/rerouting.h"

namespace pqflow {

class TaskSupply final : public Supply {
 public:
  TaskSupply(const Job& job, size_t task, const Steps& steps, Sites& sites, Blocks& received);

  bool Has(size_t first, size_t count) override;
  TestedScanner Rows(const Step& source, size_t number) override;
  bool TakesWhole(const Step& /*input*/, size_t /*number*/) override { return true; }
  TestedScanner RightTable(const Step& join) override;
  PlanRef InPlaceOf(const Step& step, size_t first_source) override;

  // Once the rows have been read.
  void AddTo(TaskReport& report) const;

 private:
  TestedScanner ShuffledRows(const Step& step);
  TestedScanner FileRows(const Step& per_file, const PartRange& range) const;
  bool HasAll(size_t first, size_t count) const;
  PlanRef Counted(const PlanRef& table, const Step& step, size_t first_source);

  const Job& job_;
  const size_t task_;
  const Share share_;
  const Steps& steps_;
  Sites& sites_;
  Blocks& received_;
  std::set<std::string> shared_files_;
  std::map<std::pair<size_t, size_t>, std::atomic<int64_t>> counted_rows_;
};

}  // namespace pqflow
