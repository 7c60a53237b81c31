#include "dataflow/output_files.h"

#include <algorithm>

#include "delta/file_statistics.h"
#include "delta/log_files.h"
#include "delta/partition_values.h"
#include "storage/uuid.h"

namespace pqflow {
namespace {

constexpr int64_t kMaxHeldBytes = int64_t{256} << 20;
constexpr size_t kMaxChunks = 20'000;  // As large a footer as is wise.

}  // namespace

OutputFiles::OutputFiles(Location table, OutputSchema& schema, int64_t file_bytes,
                         const std::optional<CommitPart>& part)
    : table_(std::move(table)),
      schema_(schema),
      file_bytes_(file_bytes),
      is_part_(part),
      folder_existed_(is_part_ || table_.store->Stat(table_.path)),
      batch_id_(RandomUuid()) {
  if (!part) return;
  // A part may be written twice at once, so each attempt keeps a random name.
  name_start_ = Format("part-{:05}", part->number);
  batch_id_ = Format("{}-{}", part->commit_id, batch_id_);
}

OutputFiles::~OutputFiles() {
  if (kept_) return;
  writer_.reset();
  try {
    for (const delta::NewFile& file : files_) {
      is_part_ ? table_.store->Remove(table_.Child(file.name).path)
               : RemoveWithEmptyFolders(table_, file.name);
    }
    if (folder_existed_) return;
    table_.store->Remove(delta::LogFolder(table_).path);
    table_.store->Remove(table_.path);
  } catch (const Fault&) {
    return;  // The first failure is the one to report, and readers ignore files that the log does not name.
  }
}

void OutputFiles::Append(const delta::PartitionValues& partition, RowGroup group) {
  rows_ += group.rows;
  if (partition.empty()) return Write(partition, std::move(group));

  const std::vector<size_t>& in_log = schema_.partition_columns();
  std::vector<ColumnChunk> chunks = std::exchange(group.chunks, {});
  int64_t bytes = 0;
  for (size_t column = 0; column < chunks.size(); ++column) {
    if (std::ranges::contains(in_log, column)) continue;
    bytes += chunks[column].stored_bytes + static_cast<int64_t>(sizeof(ColumnChunk));
    group.chunks.push_back(std::move(chunks[column]));
  }
  Held& held = held_[partition];
  held.groups.push_back(std::move(group));
  held.bytes += bytes;
  held_bytes_ += bytes;
  while (held_bytes_ > kMaxHeldBytes) {
    WriteHeld(std::max_element(held_.begin(), held_.end(), [](const auto& left, const auto& right) {
      return left.second.bytes < right.second.bytes;
    }));
  }
}

void OutputFiles::Close() {
  while (!held_.empty()) WriteHeld(held_.begin());
  FinishFile();
}

void OutputFiles::Adopt(const std::vector<delta::NewFile>& files, int64_t rows) {
  files_.append_range(files);
  rows_ += rows;
}

void OutputFiles::WriteHeld(HeldGroups::iterator partition) {
  for (RowGroup& group : partition->second.groups) Write(partition->first, std::move(group));
  held_bytes_ -= partition->second.bytes;
  held_.erase(partition);
}

void OutputFiles::Write(const delta::PartitionValues& partition, RowGroup group) {
  if (writer_ && (files_.back().partition_values != partition || !writer_->Suits(group))) FinishFile();
  if (schema_.outdated()) return;
  if (!writer_) {
    const std::string folder = partition.empty() ? "" : delta::PartitionFolder(schema_.Publish(), partition);
    files_.push_back(
        {.name = Format("{}{}-{:05}-{}.snappy.parquet", folder, name_start_, files_.size(), batch_id_),
         .partition_values = partition});
    writer_.emplace(table_.store->Create(table_.Child(files_.back().name).path));
  }
  writer_->Append(std::move(group));
  if (writer_->bytes() >= file_bytes_ || writer_->chunks() >= kMaxChunks) FinishFile();
}

void OutputFiles::FinishFile() {
  if (!writer_) return;
  const delta::Schema schema = schema_.Publish();
  if (schema_.outdated()) return;
  const ParquetSummary summary = writer_->Finish(schema.ParquetFields());
  writer_.reset();
  files_.back().size = summary.bytes;
  files_.back().statistics = delta::FileStatistics(summary, schema);
}

void RemoveWithEmptyFolders(const Location& table, const std::string& name) {
  for (size_t end = name.size(); end != std::string::npos; end = name.rfind('/', end - 1))
    table.store->Remove(table.Child(name.substr(0, end)).path);
}

}  // namespace pqflow
