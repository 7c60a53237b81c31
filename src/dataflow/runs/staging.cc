#include "dataflow/runs/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "dataflow/containers/containers.h"
#include "delta/snapshot.h"
#include "delta/upkeep.h"
#include "library/lakehouse/lakehouse.h"
#include "library/lakehouse/staged_output.h"
#include "table/kept_rows.h"

namespace pqflow {
namespace {

Location RecordsOf(Session& session) {
  return StagingFolder(session.context()).Child(AsFolderName(session.definition().name));
}

}  // namespace

Value ComputedOnce(const std::string& query, const Value& value) {
  if (!value.Is(Kind::kTable)) return value;
  const PlanRef table = AsPlan(value);
  if (table->buffered || table->navigate) return value;
  const Value staged = KeptRows::Staged(table, Format("Stage {}", query));
  return value.annotated() ? staged.WithMetadata(value.Metadata()) : staged;
}

void RecordStaging(const Session& session, const Plan& table, const Destination& destination,
                   int64_t version) {
  StagedOutput output{destination.write.query, destination.write.destination, version};
  const auto add = [&](const std::string& name, const std::string& stored) {
    const Type& type = table.schema().types[table.ColumnIndex(name)].AsType();
    output.columns.push_back({name, stored, std::string(TypeKeyword(type))});
  };
  if (destination.mappings) {
    for (const std::string& name : table.names().all()) {
      const auto& all = *destination.mappings;
      const auto found =
          std::find_if(all.begin(), all.end(), [&](const auto& pair) { return pair.first == name; });
      if (found != all.end()) add(name, found->second);
    }
  } else {
    for (const std::string& name : table.names().all()) add(name, name);
  }
  const Definition& definition = session.definition();
  SaveStagedOutput(table.context(), definition.name, output);
  if (definition.container != kGen2Container) return;
  const std::string id = LogicalId(definition.folders[0]);
  if (!id.empty()) SaveDataflowId(table.context(), id, definition.name);
}

// In other containers, a query's own table is the output that the user asked for, and keeps its history.
StagingClaim::StagingClaim(Session& session) {
  if (session.definition().container != kGen2Container || !session.definition().has_metadata) return;
  const std::string path = RecordsOf(session).path + ".lock";
  std::error_code reported_by_writing;
  std::filesystem::create_directories(StagingFolder(session.context()).path, reported_by_writing);
  lock_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  flock(lock_, LOCK_SH);
}

StagingClaim::~StagingClaim() {
  if (lock_ >= 0) close(lock_);
}

bool StagingClaim::IsAlone() const { return flock(lock_, LOCK_EX | LOCK_NB) == 0; }

void DropEarlierRuns(Session& session, const Query& query, const Destination& destination) {
  if (!IsStaged(session, query) || !destination.is_implicit ||
      destination.write.method != UpdateMethod::kReplace)
    return;
  // A file that the log has never named may belong to a run that is about to commit.
  const Location& table = destination.write.destination;
  const auto leaf = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  std::set<std::string> removed;
  const delta::Snapshot latest = delta::ReadSnapshot(table);
  for (const delta::LoggedFile& file : latest.tombstones) removed.insert(leaf(file.path));
  // A run beside this one may have committed later, and recorded earlier or not at all.
  const auto is_current = [&](const StagedOutput& each) {
    return each.query == query.name && each.version == latest.version;
  };
  if (removed.empty() ||
      std::ranges::none_of(LoadStagedOutputs(session.context(), RecordsOf(session)), is_current))
    return;
  constexpr int64_t kEvenThisMillisecond = -1;
  for (const delta::UnusedFile& file : delta::FindUnusedFiles(table, kEvenThisMillisecond)) {
    if (removed.contains(leaf(file.name))) table.store->Remove(table.Child(file.name).path);
  }
}

}  // namespace pqflow
