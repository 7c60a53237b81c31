// library/files/pins.h: the listings and table versions that a run has seen, so that other processes which
// work for it see the same. Any thread may call it.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "storage/store.h"
#include "table/plan.h"

namespace pqflow {

struct FolderEntry {
  FileInfo info;
  std::string below;   // What its path adds to that of the listed folder.
  std::string folder;  // As M spells it, with the last separator.
};

struct FolderEntries {
  std::string root;  // As M spells it.
  std::vector<FolderEntry> entries;
};

class Pins {
 public:
  struct Facts {
    std::map<std::string, FolderEntries> listings;
    std::map<std::string, int64_t> versions;
  };

  explicit Pins(Facts facts = {}) : facts_(std::move(facts)) {}

  Facts facts() const;
  // What is known under `key`, or else what `list` gives.
  FolderEntries Listing(const std::string& key, const std::function<FolderEntries()>& list);
  // Of a Delta table. Negative if there is none.
  int64_t Version(const Location& table);

 private:
  mutable std::mutex mutex_;
  Facts facts_;
};

// The table at the version that the run's pins hold, if it has pins; else as it is now.
PlanRef ReadPinnedDeltaTable(Context& context, const Location& table);

// The path as a process with another working folder must spell it.
std::string PortablePath(const Location& place);

}  // namespace pqflow
