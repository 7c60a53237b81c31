// eval/files_used.h: the files that were listed and read, from which a report says what is odd about them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "value/site.h"
#include "value/value.h"

namespace pqflow {

// A row of a folder's listing.
struct ListedFile {
  std::string path;  // As M spells it.
  bool is_folder = false;
  int64_t size = 0;
  int64_t modified_ticks = 0;
};

// Files go by their paths as M spells them.
struct FilesUsed {
  std::vector<std::vector<ListedFile>> listings;
  std::map<std::string, Value> read;  // With its binary, if keeping that holds no bytes; else null.
  // By step, and then by workbook.
  std::map<const Site*, std::map<std::string, std::set<std::string>>> sheets;
};

}  // namespace pqflow
