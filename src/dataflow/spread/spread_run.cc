#include "dataflow/spread/spread_run.h"

#include <absl/strings/str_replace.h>

#include "dataflow/spread/job.h"
#include "library/host.h"
#include "value/time_zone.h"

namespace pqflow {
namespace {

// Several tasks share a machine, so none may take a part of all its memory.
constexpr size_t kTaskBytesPerThread = size_t{1} << 30;

// An executor has another working folder.
void MakeAbsolute(std::string& path) {
  if (!path.contains("://")) path = PortablePath({.path = path});
}

}  // namespace

SpreadRun::SpreadRun(Session& session, const RunRequest& request)
    : session_(session), request_(request), sites_(session.definition().source) {
  context().host->pins = std::make_shared<Pins>();
}

void SpreadRun::AddFacts(Job& job) {
  job.definition = session_.definition();
  std::ranges::for_each(job.definition.folders, MakeAbsolute);
  if (job.definition.workbook) MakeAbsolute(*job.definition.workbook);
  job.now_utc_ticks = context().locale.now_utc_ticks;
  job.time_zone = Locale::zone().Name();
  job.pins = context().host->pins->facts();
  job.garbled = context().losses->garbled.causes();
  job.exact_sums = cluster().settings.exact_sums;
}

std::string SpreadRun::Secrets(const Location* destination) {
  Access access{session_.options(), {}, destination == nullptr ? "" : AddressOf(*destination)};
  Options& options = access.options;
  options.threads = cluster().settings.task_threads;
  options.memory_bytes = options.memory_bytes.value_or(kTaskBytesPerThread * *options.threads);
  MakeAbsolute(options.workspace);
  MakeAbsolute(options.working_folder);
  if (options.workbook) MakeAbsolute(*options.workbook);
  std::ranges::for_each(options.variable_libraries, MakeAbsolute);
  for (PathMap& map : options.maps) MakeAbsolute(map.to);
  for (size_t connection = 0; connection < options.network.connections.size(); ++connection) {
    const auto& provider = options.network.connections[connection].secret.provider;
    try {
      if (provider) access.tokens[connection] = provider();
    } catch (const Fault&) {
      access.tokens[connection] = {};  // A task that needs it says that it is missing.
    }
  }
  return PackAccess(sites_, access);
}

// A location's path leaves out the signature of the address that led to it.
std::string SpreadRun::AddressOf(const Location& place) const {
  if (place.store == &LocalStore()) return PortablePath(place);
  std::vector<std::string> given{request_.to.value_or(""), session_.options().remote_workspace};
  for (const PathMap& map : session_.options().maps) given.push_back(map.to);
  std::string address = absl::StrReplaceAll(place.path, {{"%", "%25"}, {"?", "%3F"}});
  for (const std::string& signed_address : given) {
    const size_t mark = signed_address.find('?');
    if (mark != std::string::npos && signed_address.contains("://") &&
        session_.context().host->Locate(signed_address).store == place.store)
      return address + signed_address.substr(mark);
  }
  return address;
}

int64_t SpreadRun::AddPlanningBytes(const std::string& query, const std::set<std::string>& used,
                                    int64_t bytes) {
  const std::lock_guard lock(mutex_);
  int64_t all = planning_bytes_[query] += bytes;
  for (const std::string& other : used) all += other == query ? 0 : planning_bytes_[other];
  return all;
}

}  // namespace pqflow
