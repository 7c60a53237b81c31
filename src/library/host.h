// library/host.h: how connectors reach the world outside. A run's is Context::host. Any thread may call it.
#pragma once

#include <string_view>

#include "library/environment/surroundings.h"
#include "storage/store.h"

namespace pqflow {

class Network;  // storage/network/network.h
class Pins;     // library/files/pins.h

class Host {
 public:
  virtual ~Host() = default;

  // Where a path or URL, as M spells it, really is. Throws a Fault that names the fix if no map covers it and
  // it is neither on this machine nor in storage that the run may reach.
  virtual Location Resolve(std::string_view path) const = 0;
  // Whether one of the user's maps covers it.
  virtual bool Maps(std::string_view path) const = 0;
  // A path or storage address that the user gave, to which no map or rule about hosts applies.
  virtual Location Locate(std::string_view path) const = 0;
  // The allowed hosts, the credentials, and HTTP.
  virtual Network& network() const = 0;
  // The local stand-in for OneLake. It holds staging and history even if the lakehouses are remote.
  virtual Location Workspace() const = 0;
  // The lakehouses of a workspace, and the folder of one. Each is named by M's id or name for it.
  virtual std::vector<std::string> ItemNames(std::string_view workspace) const = 0;
  virtual Location Item(std::string_view workspace, std::string_view item) const = 0;
  // Whether this evaluation only works out where to write, so that navigation may lead to what is not there
  // yet.
  virtual bool SeeksDestination() const { return false; }

  std::unique_ptr<const Surroundings> surroundings;  // Set before evaluating.
  std::shared_ptr<Pins> pins;                        // The same, for a run that several processes share.
};

}  // namespace pqflow
