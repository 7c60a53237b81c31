// delta/commit.h: makes a new version of a table appear, whole or not at all.
#pragma once

#include <string>
#include <vector>

#include "delta/loaded_files.h"
#include "delta/snapshot.h"
#include "value/error.h"

namespace pqflow::delta {

// A text per partition column, as the log spells it. Null is empty.
using PartitionValues = std::vector<std::string>;

struct NewFile {
  std::string name;  // Its path below the table's folder.
  int64_t size = 0;
  std::string statistics;
  PartitionValues partition_values;
};

struct Change {
  bool replace = false;  // Only then may the schema differ from the table's.
  Schema schema;
  std::vector<NewFile> files;  // Already durable.
  std::string query;           // For the table's history.
  LoadedFiles loaded_files;
  std::vector<std::string> inputs;  // Marks of the files that were read, for the next append to compare.
};

// The store failed in such a way that the commit may have happened, so its files must stay.
struct CommitInDoubt : Fault {};

// Returns the new version, once it is durable. `base` is the state for which the files were written. If
// another writer has moved on from it, the change follows theirs unless they changed the columns. After any
// Fault but CommitInDoubt the log does not name the files.
int64_t Commit(const Location& table, const Snapshot& base, const Change& change);

// Change::inputs of the commit that made `base`, if the log still has them.
std::vector<std::string> InputsOfLastCommit(const Location& table, const Snapshot& base);

}  // namespace pqflow::delta
