// dataflow/local_host.h: finds the places that M names, on this machine or in remote storage, through the
// run's maps.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "dataflow/options.h"
#include "library/host.h"

namespace pqflow {

// From "FROM=TO". Either side may itself hold `=`, as in `year=2026`. Throws a UsageError.
PathMap ParsePathMap(std::string_view text);
// A URL without its password and query string. Any other path stays as it is.
std::string WithoutSecrets(std::string_view path);

// From a folder or a storage address.
void ChooseWorkspace(Options& options, const std::string& place);

class RemoteStores;

class LocalHost final : public Host {
 public:
  // `options` must outlive it. With `reader`, it seeks destinations, and shares that host's network.
  LocalHost(const Options& options, const std::atomic<bool>* cancelled, const LocalHost* reader);

  Location Resolve(std::string_view path) const override;
  bool Maps(std::string_view path) const override;
  Location Locate(std::string_view path) const override;
  Network& network() const override { return *network_; }
  Location Workspace() const override { return {.path = options_.workspace}; }
  std::vector<std::string> ItemNames(std::string_view workspace) const override;
  Location Item(std::string_view workspace, std::string_view item) const override;
  bool SeeksDestination() const override { return seeks_destination_; }

 private:
  Location ChildInAnyCase(const Location& folder, const std::string& name) const;

  const Options& options_;
  const bool seeks_destination_;
  const std::shared_ptr<Network> network_;
  const std::shared_ptr<RemoteStores> stores_;
  mutable std::mutex mutex_;
  // By folder, then by name in upper case: the names as they are on disk.
  mutable std::map<std::string, std::multimap<std::u16string, std::string>> spellings_;
};

}  // namespace pqflow
