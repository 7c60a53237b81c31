// dataflow/output_files.h: the data files of a commit that is not yet made.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dataflow/output_schema.h"
#include "delta/commit.h"
#include "format/parquet/file_writer.h"

namespace pqflow {

// One of several processes that write files for the same commit.
struct CommitPart {
  std::string commit_id;  // Every file's name holds it.
  size_t number = 0;      // In the order of the rows.
};

// One thread at a time. Its files are removed with it, unless they are kept.
class OutputFiles {
 public:
  // A file ends with the row group that takes it past `file_bytes`.
  OutputFiles(Location table, OutputSchema& schema, int64_t file_bytes,
              const std::optional<CommitPart>& part);
  OutputFiles(const OutputFiles&) = delete;
  ~OutputFiles();

  // `group` has a chunk for every column of the table. Within a partition, the files' names sort in the order
  // of the rows.
  void Append(const delta::PartitionValues& partition, RowGroup group);
  // Writes out and finishes everything.
  void Close();
  // Finished files that a part wrote, whose rows follow those so far.
  void Adopt(const std::vector<delta::NewFile>& files, int64_t rows);
  void Keep() { kept_ = true; }

  int64_t rows() const { return rows_; }
  const std::vector<delta::NewFile>& files() const { return files_; }

 private:
  struct Held {
    std::vector<RowGroup> groups;
    int64_t bytes = 0;
  };
  using HeldGroups = std::map<delta::PartitionValues, Held>;

  void Write(const delta::PartitionValues& partition, RowGroup group);
  void WriteHeld(HeldGroups::iterator partition);
  void FinishFile();

  Location table_;
  OutputSchema& schema_;
  int64_t file_bytes_;
  bool is_part_;  // So other processes may be about to use its folders.
  bool folder_existed_;
  std::string name_start_ = "part";
  std::string batch_id_;
  std::vector<delta::NewFile> files_;
  std::optional<ParquetFileWriter> writer_;  // Of the last file.
  // Partitions wait in memory, so that each gets few files and only one is open.
  HeldGroups held_;
  int64_t held_bytes_ = 0;
  int64_t rows_ = 0;
  bool kept_ = false;
};

// The file, and then each folder of its partition if that is empty.
void RemoveWithEmptyFolders(const Location& table, const std::string& name);

}  // namespace pqflow
