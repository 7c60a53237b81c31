#include "dataflow/write_pass.h"

#include <algorithm>

#include "dataflow/losses/file_notes.h"
#include "dataflow/losses/verdict.h"
#include "dataflow/output_partitions.h"
#include "table/chunked_scan.h"
#include "value/activity.h"

namespace pqflow {
namespace {

// Binaries are loaded when they are converted, and may each be a whole file.
constexpr size_t kBinaryRows = 16;
constexpr size_t kStepRows = 8192;
// What an encoder takes for each column before it holds any rows.
constexpr size_t kEmptyChunkBytes = 2048;

}  // namespace

WritePass::WritePass(const Plan& query, const WriteRequest& request, OutputSchema& schema,
                     const std::optional<CommitPart>& part)
    : query_(query),
      request_(request),
      schema_(schema),
      files_(request.destination, schema, request.file_bytes, part),
      group_bytes_(RowGroupBytes(query.context(), schema.width())),
      run_rows_(RowGroupRows(query.context(), schema.width(), request.group_rows)),
      step_rows_(kStepRows) {
  for (size_t column = 0; column < schema.width(); ++column) {
    if (schema.field(column).type == StoredType{StoredKind::kBinary}) step_rows_ = kBinaryRows;
  }
}

void WritePass::Write() {
  pieces_ =
      RunPieces(query_.context(), query_.Scan({query_.AllColumns()}),
                {.rows_per_run = [this] { return run_rows_.load(); }}, [this](Run& run) { WriteRun(run); });
}

// The checks run beside the copying, which mostly waits for the disk.
bool WritePass::Copy(FastCopy copy) {
  pieces_ = copy.files;
  std::atomic<bool> sound = true;
  std::atomic<size_t> checked = 0;
  const auto check = [&] {
    for (size_t next = checked++; sound && next < copy.checks.size(); next = checked++) {
      query_.context().CheckCancelled();
      if (!copy.checks[next]()) sound = false;
    }
  };
  const size_t tasks = std::min(query_.context().settings.threads, 1 + copy.checks.size());
  ForEachInParallel(query_.context(), tasks, [&](size_t task) {
    if (task == 0) AppendCopies(copy.groups);
    check();
  });
  return sound;
}

WrittenPart WritePass::HandOver() {
  files_.Close();
  if (schema_.outdated()) return {};
  files_.Keep();
  return {files_.files(), files_.rows(), pieces_, std::move(findings_)};
}

void WritePass::Adopt(WrittenPart part) {
  files_.Adopt(part.files, part.rows);
  pieces_ += part.pieces;
  findings_.Append(std::move(part.findings));
}

WriteResult WritePass::Commit(const delta::Snapshot& base) {
  delta::Change change{.replace = request_.method == UpdateMethod::kReplace,
                       .schema = schema_.Publish(),
                       .query = request_.query,
                       .loaded_files = request_.loaded_files};
  files_.Close();
  change.files = files_.files();
  if (!change.replace && !request_.holds_rejects && request_.loaded_files.empty())
    change.inputs =
        MarkInputs(query_.context(), request_.query, delta::InputsOfLastCommit(request_.destination, base));
  std::vector<LossSummary> losses =
      Conclude(query_, request_, findings_, files_.rows() == 0 && !base.files.empty());
  query_.context().CheckCancelled();

  WriteResult result{.rows = files_.rows(),
                     .files = std::ssize(change.files),
                     .pieces = pieces_,
                     .losses = std::move(losses)};
  for (const delta::NewFile& file : change.files) result.bytes += file.size;
  try {
    result.version = delta::Commit(request_.destination, base, change);
  } catch (const delta::CommitInDoubt&) {
    files_.Keep();
    throw;
  }
  files_.Keep();
  return result;
}

void WritePass::AppendCopies(std::vector<RowGroup>& groups) {
  for (RowGroup& group : groups) {
    query_.context().CheckCancelled();
    if (Activity* activity = CurrentActivity()) activity->progress.rows += group.rows;
    files_.Append({}, std::move(group));
  }
  files_.Close();
}

void WritePass::WriteRun(Run& run) {
  if (!schema_.partition_columns().empty()) return WritePartitionedRun(run);
  // A run that is a little long stays one row group, and leaves no small one behind.
  const size_t most_rows = request_.group_rows + request_.group_rows / 4;
  OutputEncoder encoder(query_, request_, schema_, run_rows_);
  ForEachStep(run, [&](const Batch& batch) {
    const bool full = encoder.MemoryBytes() >= group_bytes_;
    if (full) run_rows_ = std::min(encoder.rows() - encoder.rows() / 8, request_.group_rows);
    if (full || encoder.rows() >= most_rows) HandOn({}, encoder, run);
    encoder.Add(batch);
  });
  Finish({}, encoder, run);
}

// An encoder for each partition that the run meets.
void WritePass::WritePartitionedRun(Run& run) {
  std::map<delta::PartitionValues, OutputEncoder> encoders;
  size_t bytes = 0;
  const auto finish_all = [&] {
    for (auto& [partition, encoder] : encoders) Finish(partition, encoder, run);
    encoders.clear();
    bytes = 0;
  };
  ForEachStep(run, [&](const Batch& batch) {
    if (bytes >= 2 * group_bytes_) finish_all();
    for (const auto& [partition, rows] : SplitByPartition(query_, schema_, batch)) {
      const size_t expected_rows = run_rows_ * rows.rows / batch.rows;
      const auto [entry, is_new] = encoders.try_emplace(partition, query_, request_, schema_, expected_rows);
      OutputEncoder& encoder = entry->second;
      bytes -= encoder.MemoryBytes();
      if (encoder.rows() >= request_.group_rows) HandOn(partition, encoder, run);
      encoder.Add(rows);
      bytes += encoder.MemoryBytes() + (is_new ? kEmptyChunkBytes * schema_.width() : 0);
    }
  });
  finish_all();
}

void WritePass::ForEachStep(Run& run, const std::function<void(const Batch&)>& add) const {
  while (const std::optional<Batch> batch = run.Next()) {
    for (size_t begin = 0; begin < batch->rows; begin += step_rows_) {
      add(batch->rows <= step_rows_ ? *batch
                                    : batch->Slice(begin, std::min(step_rows_, batch->rows - begin)));
    }
  }
}

void WritePass::Finish(const delta::PartitionValues& partition, OutputEncoder& encoder, Run& run) {
  HandOn(partition, encoder, run);
  if (Findings found = encoder.TakeFindings(); !found.losses.empty())
    run.InOrder([this, found = std::move(found)] { findings_.Append(found); });
}

void WritePass::HandOn(const delta::PartitionValues& partition, OutputEncoder& encoder, Run& run) {
  if (encoder.rows() == 0) return;
  run.InOrder([this, partition, group = std::make_shared<RowGroup>(encoder.TakeRowGroup())] {
    if (!schema_.outdated()) files_.Append(partition, std::move(*group));
  });
}

}  // namespace pqflow
