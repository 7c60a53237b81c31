// library/files/folder_table.h: the file-system table that folder connectors return, and files as binaries.
#pragma once

#include <string>

#include "storage/store.h"
#include "table/plan.h"

namespace pqflow {

// A file or folder: where it is, and how M spells it. The spelling decides which separator M sees.
struct SpeltLocation {
  Location location;
  std::string spelling;
};

enum class FolderDepth : uint8_t {
  kOneLevel,  // Files and folders; a folder's Content is a table like this one.
  kAllFiles,  // The files of the folder and of every folder below it.
};

// Which fields the Attributes records have, and which columns follow `Folder Path`.
enum class FolderKind : uint8_t {
  kWindows,
  kDataLake,
  kBlobs,      // As kDataLake, but each Name is the whole path from the root.
  kLakehouse,  // As kDataLake, with the columns ItemKind and IsLeaf.
};

// Content, Name, Extension, Date accessed, Date modified, Date created, Attributes and Folder Path, in
// ordinal order of path. The folder is listed now, once per run; a missing one is the M error
// DataSource.NotFound.
PlanRef FolderTable(Context& context, const SpeltLocation& folder, FolderDepth depth, FolderKind kind);
// The type of such a table. `root` ends in a separator.
Value FolderType(const std::string& root, FolderDepth depth, FolderKind kind);

// A binary that reads the file when its bytes are asked for.
Value FileBinary(const Context& context, SpeltLocation file);
// Where the file is, if FileBinary made the binary.
std::optional<Location> LocationOfFile(const Binary& binary);
// For such a binary, a hash of its first kilobyte if a stream has passed that; else zero.
uint64_t HashOfStart(const Binary& binary);
// For a file that another process has read.
void NoteHashOfStart(const Binary& binary, uint64_t hash);
// DataSource.NotFound, with a hint that says where `place` was looked for.
Error NotFound(std::string_view message, const SpeltLocation& place);

}  // namespace pqflow
