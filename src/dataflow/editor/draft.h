// dataflow/editor/draft.h: a dataflow's texts while they are edited, and opening and saving them.
//
// The front end holds the draft, so undoing is going back to an earlier one.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "dataflow/definition.h"

namespace pqflow::editor {

struct Draft {
  std::string path;        // A Gen2 export's folder, which need not exist yet; or any other container.
  bool read_only = false;  // For those others.
  std::string mashup;      // Always a section, though it may not parse.
  std::string metadata;    // Empty if there is no queryMetadata.json.
};

struct ChangedOnDisk : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What `pqflow serve PATH` offers: `path` itself, the definitions below it, or a place for a new dataflow.
std::vector<std::string> DataflowsAt(const std::string& path);

// Stands for the bytes of the files that saving would replace. Take it before opening.
std::string VersionOnDisk(const std::string& path);
// An empty or missing folder gives a dataflow with no queries.
Draft OpenDraft(const std::string& path);
Definition DefinitionOf(const Draft& draft);

// Replaces each file that differs, whole or not at all, and gives the new version. Throws ChangedOnDisk
// unless the files are at `version`.
std::string SaveDraft(const Draft& draft, const std::string& version);
// Writes a new Gen2 export, where no dataflow is yet.
void SaveDraftAs(Draft draft, const std::string& folder);

}  // namespace pqflow::editor
