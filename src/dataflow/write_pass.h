// dataflow/write_pass.h: one reading of a query, into files that are of use unless the schema ends up
// outdated.
#pragma once

#include "dataflow/fast_copy.h"
#include "dataflow/output_encoder.h"
#include "dataflow/output_files.h"
#include "table/scheduler.h"

namespace pqflow {

// Consecutive rows of an output, in files that no commit names yet.
struct WrittenPart {
  std::vector<delta::NewFile> files;
  int64_t rows = 0;
  size_t pieces = 0;
  Findings findings;
};

// Its files are removed with it, unless they are committed or handed over.
class WritePass {
 public:
  WritePass(const Plan& query, const WriteRequest& request, OutputSchema& schema,
            const std::optional<CommitPart>& part = {});

  void Write();
  // False if one of its checks fails.
  bool Copy(FastCopy copy);
  // For the process that commits. Empty if the schema is outdated.
  WrittenPart HandOver();
  void Adopt(WrittenPart part);
  WriteResult Commit(const delta::Snapshot& base);

 private:
  void AppendCopies(std::vector<RowGroup>& groups);
  void WriteRun(Run& run);
  void WritePartitionedRun(Run& run);
  void ForEachStep(Run& run, const std::function<void(const Batch&)>& add) const;
  void Finish(const delta::PartitionValues& partition, OutputEncoder& encoder, Run& run);
  void HandOn(const delta::PartitionValues& partition, OutputEncoder& encoder, Run& run);

  const Plan& query_;
  const WriteRequest& request_;
  OutputSchema& schema_;
  OutputFiles files_;
  const size_t group_bytes_;
  // A run that needs several row groups must wait for earlier runs to take them, so runs are kept to one: at
  // first by a guess, and then by the rows that fitted.
  std::atomic<size_t> run_rows_;
  size_t step_rows_;
  size_t pieces_ = 0;
  Findings findings_;
};

}  // namespace pqflow
