#include "dataflow/editor/metadata.h"

#include "dataflow/containers/containers.h"
#include "dataflow/editor/json_text.h"
#include "dataflow/editor/outline.h"
#include "dataflow/failure.h"
#include "storage/uuid.h"
#include "value/culture.h"

namespace pqflow::editor {
namespace {

const char* JsonFlag(bool flag) { return flag ? "true" : "false"; }

// Format 202409 nests what 202502 has at the top.
JsonPath PathTo(const Draft& draft, bool of_mashup, const JsonPath& below) {
  SavedJson::Parse(draft.metadata, std::string(kMetadataFile))["name"];  // Throws unless it is an object.
  JsonPath path;
  for (const char* level : {"editingSession", "editingSessionMashup"}) {
    path.emplace_back(level);
    if (!HasJsonObject(draft.metadata, path)) path.pop_back();
    if (!of_mashup) break;
  }
  path.append_range(below);
  return path;
}

JsonPath PathToQuery(const Draft& draft, const std::string& query) {
  return PathTo(draft, /*of_mashup=*/true, {"queriesMetadata", query});
}

void SetQueryField(Draft& draft, const std::string& query, const char* field, std::string_view value) {
  JsonPath path = PathToQuery(draft, query);
  path.emplace_back(field);
  SetJsonField(draft.metadata, path, value);
}

void Describe(Draft& draft, const std::string& query) {
  EnsureMetadata(draft);
  if (HasJsonObject(draft.metadata, PathToQuery(draft, query))) return;
  SetQueryField(draft, query, "queryId", JsonString(RandomUuid()));
  SetQueryField(draft, query, "queryName", JsonString(query));
}

}  // namespace

void EnsureMetadata(Draft& draft) {
  if (!draft.metadata.empty()) return;
  Definition definition = DefinitionOf(draft);
  std::vector<std::string> names;
  for (const QueryOutline& query : OutlineOf(draft).queries) {
    names.push_back(query.name);
    if (!query.staged) definition.unstaged_queries.insert(query.name);
  }
  draft.metadata = NewMetadataFile(definition, names);
}

void SetOptions(Draft& draft, const DataflowOptions& options) {
  EnsureMetadata(draft);
  if (options.culture) {
    if (!Culture::Find(*options.culture).ok())
      throw UsageError(Format("'{}' is not a culture. Use a name such as en-US or de-DE.", *options.culture));
    SetJsonField(draft.metadata, PathTo(draft, /*of_mashup=*/true, {"documentLocale"}),
                 JsonString(*options.culture));
  }
  for (const auto& [name, flag] : {std::pair("allowPartitionedCompute", options.partitioned),
                                   std::pair("allowModernEvaluationEngine", options.modern),
                                   std::pair("allowFastCopy", options.fast_copy)}) {
    if (flag)
      SetJsonField(draft.metadata, PathTo(draft, /*of_mashup=*/false, {"computeEngineSettings", name}),
                   JsonFlag(*flag));
  }
}

void SetStaging(Draft& draft, const std::string& query, bool staged) {
  Describe(draft, query);
  SetQueryField(draft, query, "loadEnabled", JsonFlag(staged));
}

void AddQueryMetadata(Draft& draft, const std::string& query, QueryRole role) {
  Describe(draft, query);
  if (role == QueryRole::kDestination) SetQueryField(draft, query, "isHidden", JsonFlag(true));
  SetStaging(draft, query, role == QueryRole::kStaged);
}

void RenameQueryMetadata(Draft& draft, const std::string& query, const std::string& name) {
  if (draft.metadata.empty() || name == query) return;
  RemoveQueryMetadata(draft, name);  // What a deleted query may have left.
  if (!HasJsonObject(draft.metadata, PathToQuery(draft, query))) return;
  SetQueryField(draft, query, "queryName", JsonString(name));
  RenameJsonField(draft.metadata, PathToQuery(draft, query), name);
}

void RemoveQueryMetadata(Draft& draft, const std::string& query) {
  if (!draft.metadata.empty()) RemoveJsonField(draft.metadata, PathToQuery(draft, query));
}

}  // namespace pqflow::editor
