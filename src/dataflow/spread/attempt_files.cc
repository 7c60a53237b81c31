#include "dataflow/spread/attempt_files.h"

#include "dataflow/output_files.h"
#include "storage/uuid.h"

namespace pqflow {

AttemptFiles::AttemptFiles(Location table, size_t depth)
    : table_(std::move(table)), depth_(depth), commit_id_(RandomUuid()) {}

AttemptFiles::~AttemptFiles() {
  try {
    std::map<std::string, int64_t> found;
    Find("", depth_, found);
    for (const auto& [name, size] : found) {
      if (!claimed_.contains(name)) RemoveWithEmptyFolders(table_, name);
    }
  } catch (const Fault&) {
    return;  // Readers ignore files that the log does not name, and a vacuum removes them.
  }
}

void AttemptFiles::Find(const std::string& folder, size_t depth,
                        std::map<std::string, int64_t>& found) const {
  const std::string path = folder.empty() ? table_.path : table_.Child(folder).path;
  for (const FileInfo& entry : table_.store->List(path).value_or(std::vector<FileInfo>())) {
    const std::string name = folder.empty() ? entry.name : Format("{}/{}", folder, entry.name);
    if (!entry.is_folder && entry.name.contains(commit_id_)) found[name] = entry.size;
    if (entry.is_folder && depth > 0 && entry.name.contains('=')) Find(name, depth - 1, found);
  }
}

void AttemptFiles::Claim(const std::vector<delta::NewFile>& files) {
  std::map<std::string, int64_t> found;
  Find("", depth_, found);
  for (const delta::NewFile& file : files) {
    if (const auto seen = found.find(file.name); seen != found.end() && seen->second == file.size) continue;
    throw Fault{
        Error("DataSource.Error", Format("An executor wrote '{}', and the driver does not find it there.",
                                         table_.Child(file.name).path))
            .WithHint("Write to Azure storage, OneLake or S3, or to a disk that every executor has at the "
                      "same path.")};
  }
  for (const delta::NewFile& file : files) claimed_.insert(file.name);
}

}  // namespace pqflow
