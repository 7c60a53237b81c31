// dataflow/containers/git_export.cc: a Dataflow Gen2 as Fabric's Git integration and API save it.
#include <nlohmann/json.hpp>

#include "dataflow/containers/containers.h"
#include "dataflow/failure.h"
#include "dataflow/indented_json.h"
#include "dataflow/saved_text.h"
#include "storage/uuid.h"

namespace pqflow {
namespace {

// Format 202409 nests what 202502 has at the top.
SavedJson EditingSession(const SavedJson& root) {
  return root["editingSession"].IsNull() ? root : root["editingSession"];
}

SavedJson Mashup(const SavedJson& root) {
  const SavedJson nested = EditingSession(root)["editingSessionMashup"];
  return nested.IsNull() ? root : nested;
}

}  // namespace

void ApplyDataflowMetadata(const SavedJson& root, Definition& definition) {
  const SavedJson mashup = Mashup(root);
  const SavedJson engine = EditingSession(root)["computeEngineSettings"];
  definition.has_metadata = true;
  definition.culture = mashup["documentLocale"].Text(definition.culture);
  definition.public_parameters = mashup["parametric"].Flag();
  definition.partitioned = engine["allowPartitionedCompute"].Flag(true);
  definition.modern = engine["allowModernEvaluationEngine"].Flag(true);
  definition.fast_copy = engine["allowFastCopy"].Flag(true);
  definition.max_concurrency = engine["maxConcurrency"].Count();
  for (const SavedJson& query : mashup["queriesMetadata"].Items()) {
    if (!query["loadEnabled"].Flag(true))
      definition.unstaged_queries.insert(query["queryName"].Text(query.key()));
  }
}

std::string ItemName(const std::string& folder, std::string_view suffix) {
  std::string name = FileName(folder);
  if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  if (const std::string path = Join(folder, ".platform"); Exists(path)) {
    return SavedJson::Read(path)["metadata"]["displayName"].Text(name);
  }
  if (const std::string path = Join(folder, "item.metadata.json"); Exists(path)) {
    return SavedJson::Read(path)["displayName"].Text(name);
  }
  return name;
}

std::string NewPlatformFile(const std::string& name) {
  const nlohmann::ordered_json platform{{"$schema",
                                         "https://developer.microsoft.com/json-schemas/fabric/gitIntegration/"
                                         "platformProperties/2.0.0/schema.json"},
                                        {"metadata", {{"type", "Dataflow"}, {"displayName", name}}},
                                        {"config", {{"version", "2.0"}, {"logicalId", RandomUuid()}}}};
  return IndentedJson(platform);
}

std::string NewMetadataFile(const Definition& definition, const std::vector<std::string>& queries) {
  nlohmann::ordered_json metadata{
      {"formatVersion", "202502"}, {"name", definition.name}, {"documentLocale", definition.culture}};
  if (definition.public_parameters) metadata["parametric"] = true;
  auto& engine = metadata["computeEngineSettings"] = {{"allowModernEvaluationEngine", definition.modern},
                                                      {"allowPartitionedCompute", definition.partitioned}};
  if (!definition.fast_copy) engine["allowFastCopy"] = false;
  if (definition.max_concurrency) engine["maxConcurrency"] = *definition.max_concurrency;
  auto& entries = metadata["queriesMetadata"] = nlohmann::ordered_json::object();
  for (const std::string& query : queries) {
    entries[query] = {{"queryId", RandomUuid()},
                      {"queryName", query},
                      {"loadEnabled", !definition.unstaged_queries.contains(query)}};
  }
  metadata["connections"] = nlohmann::ordered_json::array();
  return IndentedJson(metadata);
}

std::string LogicalId(const std::string& folder) {
  if (const std::string path = Join(folder, ".platform"); Exists(path)) {
    return SavedJson::Read(path)["config"]["logicalId"].Text();
  }
  const std::string path = Join(folder, "item.config.json");
  return Exists(path) ? SavedJson::Read(path)["logicalId"].Text() : "";
}

Definition LoadDataflowFolder(const std::string& folder) {
  Definition definition{.container = std::string(kGen2Container)};
  if (const std::string mashup = Join(folder, kMashupFile); Exists(mashup)) {
    definition.source = {mashup, ReadSavedText(mashup)};
    if (const std::string path = Join(folder, kMetadataFile); Exists(path)) {
      ApplyDataflowMetadata(SavedJson::Read(path), definition);
    }
  } else if (const std::string content = Join(folder, kContentFile); Exists(content)) {
    definition = LoadDataflowContent(content, SavedJson::Read(content));
  } else {
    throw DefinitionFault(
        Format("The folder '{}' holds no {}.", folder, kMashupFile),
        "Pass a dataflow's own folder, such as Sales.Dataflow, or a file. `pqflow check FOLDER` "
        "lists the definitions below a folder.");
  }
  definition.name = ItemName(folder, ".Dataflow");
  definition.folders = {folder, Parent(folder)};
  return definition;
}

Definition LoadDataflowContent(const std::string& path, const SavedJson& root) {
  const SavedJson mashup = Mashup(root);
  Definition definition{.name = mashup["mashupName"].Text(),
                        .source = {path + " (mashupDocument)", mashup["mashupDocument"].RequiredText()},
                        .container = std::string(kGen2Container),
                        .folders = {Parent(path)}};
  if (definition.name.empty()) definition.name = Stem(path);
  ApplyDataflowMetadata(root, definition);
  return definition;
}

}  // namespace pqflow
