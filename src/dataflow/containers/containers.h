// dataflow/containers/containers.h: a reader for each container of M. Call these inside RunGuarded.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "dataflow/containers/paths.h"
#include "dataflow/containers/saved_json.h"
#include "dataflow/definition.h"

namespace pqflow {

inline constexpr std::string_view kGen2Container = "Dataflow Gen2";
inline constexpr std::string_view kMashupFile = "mashup.pq";
inline constexpr std::string_view kMetadataFile = "queryMetadata.json";
inline constexpr std::string_view kContentFile = "dataflow-content.json";
inline constexpr std::string_view kMashupField = "pbi:mashup";

// git_export.cc
Definition LoadDataflowFolder(const std::string& folder);
Definition LoadDataflowContent(const std::string& path, const SavedJson& root);
void ApplyDataflowMetadata(const SavedJson& root, Definition& definition);
// The text of .platform and of queryMetadata.json, with new ids.
std::string NewPlatformFile(const std::string& name);
std::string NewMetadataFile(const Definition& definition, const std::vector<std::string>& queries);
// The name of the Fabric item that a folder such as Sales.Dataflow holds. `suffix` is its last part.
std::string ItemName(const std::string& folder, std::string_view suffix);
// Empty if the folder does not give one.
std::string LogicalId(const std::string& folder);

// model_json.cc
Definition LoadModelJson(const std::string& path, const SavedJson& root);

// semantic_model.cc
bool IsModelFolder(const std::string& folder);
// From any file of the model.
std::string ModelFolderOf(const std::string& path);
Definition LoadModelFolder(const std::string& folder);
Definition LoadModelBim(const std::string& path, const SavedJson& root);
Definition LoadProject(const std::string& path);

// zipped.cc
Definition LoadTemplate(const std::string& path);
Definition LoadPowerBiFile(const std::string& path);
Definition LoadWorkbook(const std::string& path);
bool WorkbookHasQueries(const std::string& path);

}  // namespace pqflow
