#include "library/files/pins.h"

#include <filesystem>

#include "delta/log_files.h"
#include "delta/table_reader.h"
#include "library/host.h"

namespace pqflow {
namespace {

// It looks outside without the lock, and the first answer holds.
template <class Fact, class Find>
Fact Pinned(std::mutex& mutex, std::map<std::string, Fact>& facts, const std::string& key, const Find& find) {
  std::unique_lock lock(mutex);
  if (const auto known = facts.find(key); known != facts.end()) return known->second;
  lock.unlock();
  Fact found = find();
  lock.lock();
  return facts.try_emplace(key, std::move(found)).first->second;
}

}  // namespace

Pins::Facts Pins::facts() const {
  const std::lock_guard lock(mutex_);
  return facts_;
}

FolderEntries Pins::Listing(const std::string& key, const std::function<FolderEntries()>& list) {
  return Pinned(mutex_, facts_.listings, key, list);
}

int64_t Pins::Version(const Location& table) {
  const std::string key = std::filesystem::path(PortablePath(table)).lexically_normal();
  return Pinned(mutex_, facts_.versions, key, [&] { return delta::ListLog(table).version; });
}

PlanRef ReadPinnedDeltaTable(Context& context, const Location& table) {
  const int64_t version = context.host->pins ? context.host->pins->Version(table) : -1;
  return ReadDeltaTable(context, table, version < 0 ? std::nullopt : std::optional(version));
}

std::string PortablePath(const Location& place) {
  return place.store == &LocalStore() ? (std::filesystem::current_path() / place.path).string() : place.path;
}

}  // namespace pqflow
