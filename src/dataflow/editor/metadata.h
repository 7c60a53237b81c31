// dataflow/editor/metadata.h: changes to a draft's queryMetadata.json. A draft without one gets one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dataflow/editor/draft.h"

namespace pqflow::editor {

enum class QueryRole : uint8_t { kStaged, kHelper, kDestination };

// What is unset stays as it is.
struct DataflowOptions {
  std::optional<std::string> culture;
  std::optional<bool> partitioned, modern, fast_copy;
};

// What it writes describes the draft as it behaves without it.
void EnsureMetadata(Draft& draft);

void SetOptions(Draft& draft, const DataflowOptions& options);
void SetStaging(Draft& draft, const std::string& query, bool staged);

// Call it before the query is in the M.
void AddQueryMetadata(Draft& draft, const std::string& query, QueryRole role);
void RenameQueryMetadata(Draft& draft, const std::string& query, const std::string& name);
void RemoveQueryMetadata(Draft& draft, const std::string& query);

}  // namespace pqflow::editor
