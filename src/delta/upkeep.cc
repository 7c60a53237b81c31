#include "delta/upkeep.h"

#include <algorithm>
#include <unordered_set>

#include "delta/file_paths.h"
#include "delta/loaded_files.h"
#include "delta/log_files.h"
#include "delta/transaction.h"
#include "value/produced_list.h"

namespace pqflow::delta {
namespace {

int64_t MillisecondsOf(int64_t ticks) { return (ticks - kUnixEpochTicks) / (kTicksPerSecond / 1000); }

void ReadCommit(const Location& table, int64_t version,
                const std::function<void(const std::string&, const Json&)>& visit) {
  try {
    ReadActions(CommitFile(table, version), [&](const std::string& kind, const Json& action) {
      if (!action.is_null()) visit(kind, action);
    });
  } catch (const Json::exception& error) {
    throw DamagedLog(table, Format("version {} is not valid ({})", version, error.what()));
  }
}

// A commit's information may be any JSON.
std::string TextIn(const Json& object, const char* name) {
  const Json* found = Find(object, name);
  if (found == nullptr) return {};
  return found->is_string() ? found->get<std::string>() : Dump(*found);
}

void Describe(const Json& info, HistoryEntry& entry) {
  if (const Json* time = Find(info, "timestamp"); time != nullptr && time->is_number_integer())
    entry.time = *time;
  entry.operation = TextIn(info, "operation");
  entry.engine = TextIn(info, "engineInfo");
  entry.query = TextIn(info, "query");
  const Json parameters = Optional<Json>(info, "operationParameters");
  entry.detail = entry.operation == "RESTORE" ? "to version " + TextIn(parameters, "version")
                                              : TextIn(parameters, "mode");
}

void CountAdded(const Json& action, HistoryEntry& entry) {
  ++entry.files_added;
  const auto text = Optional<std::string>(action, "stats");
  const Json statistics = text.empty() ? Json() : Parse(text);
  const Json* rows = Find(statistics, "numRecords");
  if (rows == nullptr || !rows->is_number_integer()) entry.rows_added.reset();
  if (!entry.rows_added) return;
  *entry.rows_added +=
      rows->get<int64_t>() - Optional<int64_t>(Optional<Json>(action, "deletionVector"), "cardinality");
}

// Its own, and its deletion vector's.
std::vector<std::string> UrisOf(const LoggedFile& file) {
  std::vector<std::string> uris = {file.path};
  if (file.deletion_vector && !file.deletion_vector->Uri().empty())
    uris.push_back(file.deletion_vector->Uri());
  return uris;
}

void CheckStillThere(const Location& table, const LoggedFile& file, int64_t version) {
  for (const std::string& uri : UrisOf(file)) {
    const Location place = LocateFile(table, uri);
    if (place.store->Stat(place.path)) continue;
    throw Fault{Error("DataSource.Error",
                      Format("We cannot restore version {} of the Delta table '{}': its file '{}' is gone.",
                             version, table.path, place.path))
                    .WithHint("A vacuum may have removed it. Choose a later version.")};
  }
}

// A column's id may never be used again, even after going back to before it was given out.
Json RestoredMetadata(const Snapshot& wanted, const Snapshot& latest) {
  Json metadata = Parse(wanted.metadata);
  if (latest.schema.max_column_id > wanted.schema.max_column_id) {
    metadata["configuration"]["delta.columnMapping.maxColumnId"] =
        std::to_string(latest.schema.max_column_id);
  }
  return metadata;
}

std::unordered_set<std::string> KeysOf(const std::vector<LoggedFile>& files) {
  std::unordered_set<std::string> keys;
  for (const LoggedFile& file : files) keys.insert(file.Key());
  return keys;
}

// The folder that a link leads to has another parent, or else two names in this one.
bool MayBeLink(const Location& parent, const FileInfo& folder,
               const std::unordered_multiset<uint64_t>& beside) {
  if (folder.identity == 0) return false;
  const auto identity = [](const Location& place) {
    return place.store->Stat(place.path).value_or(FileInfo()).identity;
  };
  return beside.count(folder.identity) > 1 ||
         identity(parent.Child(folder.name).Child("..")) != identity(parent);
}

class UnusedFinder {
 public:
  explicit UnusedFinder(int64_t cutoff) : cutoff_(cutoff) {}

  // By its last name alone, which is the same however the log spells the path. That can only keep too much.
  void Keep(const LoggedFile& file) {
    for (const std::string& uri : UrisOf(file)) {
      const std::string path = DecodePath(uri);
      needed_.insert(path.substr(path.rfind('/') + 1));
    }
  }

  void Walk(const Location& folder, const std::string& prefix, std::vector<UnusedFile>& unused) const {
    CheckStack();
    const std::vector<FileInfo> entries = folder.store->List(folder.path).value_or(std::vector<FileInfo>());
    const auto is_log = [](const FileInfo& entry) { return entry.name == "_delta_log"; };
    if (!prefix.empty() && std::any_of(entries.begin(), entries.end(), is_log)) return;  // Another table.
    std::unordered_multiset<uint64_t> identities;
    for (const FileInfo& entry : entries) {
      if (entry.is_folder) identities.insert(entry.identity);
    }
    for (const FileInfo& entry : entries) {
      if (IsHidden(entry)) continue;
      if (entry.is_folder) {
        if (!MayBeLink(folder, entry, identities))
          Walk(folder.Child(entry.name), prefix + entry.name + '/', unused);
      } else if (IsData(entry.name) && !needed_.contains(entry.name) &&
                 MillisecondsOf(entry.modified_ticks) < cutoff_) {
        unused.push_back({prefix + entry.name, entry.size});
      }
    }
  }

 private:
  static bool IsHidden(const FileInfo& entry) {
    const bool is_partition = entry.is_folder && entry.name.contains('=');
    return !is_partition && (entry.name.starts_with('_') || entry.name.starts_with('.'));
  }

  static bool IsData(std::string_view name) {
    return name.ends_with(".parquet") || (name.starts_with("deletion_vector_") && name.ends_with(".bin"));
  }

  int64_t cutoff_;
  std::unordered_set<std::string> needed_;
};

}  // namespace

std::vector<HistoryEntry> ReadHistory(const Location& table) {
  if (ListLog(table).version < 0) throw NotATable(table.path);
  std::vector<HistoryEntry> history;
  for (const CommitListing& commit : ListCommits(table)) {
    HistoryEntry entry{.version = commit.version, .time = MillisecondsOf(commit.modified_ticks)};
    ReadCommit(table, commit.version, [&](const std::string& kind, const Json& action) {
      if (kind == "commitInfo") Describe(action, entry);
      if (kind == "add") CountAdded(action, entry);
      if (kind == "remove") ++entry.files_removed;
    });
    history.push_back(std::move(entry));
  }
  std::reverse(history.begin(), history.end());
  return history;
}

int64_t Restore(const Location& table, int64_t version) {
  const Snapshot wanted = ReadExistingSnapshot(table, version);
  const std::unordered_set<std::string> wanted_keys = KeysOf(wanted.files);
  return Transact(table, [&](const Snapshot& latest) {
    if (latest.version < version) throw Conflict(table, "removed");
    CheckWritable(latest, table.path, /*replacing=*/true);
    Actions actions(
        {{"operation", "RESTORE"}, {"operationParameters", {{"version", std::to_string(version)}}}});
    if (wanted.metadata != latest.metadata) actions.Add("metaData", RestoredMetadata(wanted, latest));
    for (const LoggedFile& file : latest.files) {
      if (!wanted_keys.contains(file.Key())) actions.Remove(file);
    }
    const std::unordered_set<std::string> live_keys = KeysOf(latest.files);
    for (const LoggedFile& file : wanted.files) {
      if (live_keys.contains(file.Key())) continue;
      CheckStillThere(table, file, version);
      Json action = Parse(file.action);
      action["dataChange"] = true;
      actions.Add("add", std::move(action));
    }
    actions.AddLines(LoadedFileActions(latest, LoadedFilesOf(wanted), /*replace=*/true, actions.now()));
    return actions;
  });
}

std::vector<UnusedFile> FindUnusedFiles(const Location& table, std::optional<int64_t> keep_milliseconds) {
  const Snapshot snapshot = ReadExistingSnapshot(table);
  CheckFeaturesKnown(snapshot.protocol, table.path);
  const int64_t cutoff = NowInMilliseconds() - keep_milliseconds.value_or(snapshot.RetentionMilliseconds());
  UnusedFinder finder(cutoff);
  for (const LoggedFile& file : snapshot.files) finder.Keep(file);
  for (const LoggedFile& file : snapshot.tombstones) {
    if (file.time >= cutoff) finder.Keep(file);
  }
  // A checkpoint may have dropped a tombstone that is recent by this cutoff, and a tombstone need have no
  // time.
  for (const CommitListing& commit : ListCommits(table)) {
    if (MillisecondsOf(commit.modified_ticks) < cutoff) continue;
    ReadCommit(table, commit.version, [&](const std::string& kind, const Json& action) {
      if (kind != "remove") return;
      const LoggedFile file = ParseFile(action, "deletionTimestamp");
      if (file.time == 0 || file.time >= cutoff) finder.Keep(file);
    });
  }
  std::vector<UnusedFile> unused;
  finder.Walk(table, "", unused);
  return unused;
}

}  // namespace pqflow::delta
