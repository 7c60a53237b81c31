// dataflow/spread/attempt_files.h: the data files that tasks write for one commit, in all their attempts.
#pragma once

#include <map>
#include <set>
#include <string>

#include "delta/commit.h"

namespace pqflow {

// When it ends, it removes those that nobody has claimed.
class AttemptFiles {
 public:
  // `depth` is the number of the table's partition columns.
  AttemptFiles(Location table, size_t depth);
  AttemptFiles(const AttemptFiles&) = delete;
  ~AttemptFiles();

  const std::string& commit_id() const { return commit_id_; }
  // Throws a Fault unless the driver finds each in the table's folder.
  void Claim(const std::vector<delta::NewFile>& files);

 private:
  // Their sizes, by their paths below the table.
  void Find(const std::string& folder, size_t depth, std::map<std::string, int64_t>& found) const;

  Location table_;
  size_t depth_;
  std::string commit_id_;
  std::set<std::string> claimed_;
};

}  // namespace pqflow
