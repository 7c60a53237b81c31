#include "dataflow/editor/draft.h"

#include <absl/cleanup/cleanup.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "dataflow/containers/containers.h"
#include "dataflow/editor/metadata.h"
#include "dataflow/failure.h"
#include "dataflow/saved_text.h"
#include "eval/evaluate.h"
#include "storage/uuid.h"
#include "syntax/characters.h"
#include "syntax/parser.h"

namespace pqflow::editor {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEmptySection = "section Section1;\n";
constexpr std::string_view kSuffix = ".Dataflow";

std::string BytesOf(const std::string& file) {
  return Exists(file) ? std::string(Location{.path = file}.ReadAll()->view()) : "";
}

// Settings and earlier runs do not make a folder taken.
bool IsVacant(const std::string& path) {
  if (!Exists(path)) return fs::path(path).extension().empty() || FileName(path).ends_with(kSuffix);
  if (!fs::is_directory(path)) return false;
  for (const std::string_view file : {kMashupFile, kMetadataFile, kContentFile}) {
    if (Exists(Join(path, file))) return false;
  }
  return FileName(path).ends_with(kSuffix) || std::ranges::all_of(Entries(path), [](const FileInfo& entry) {
           return entry.name == "pqflow.toml";
         });
}

std::string AsSection(const Definition& definition) {
  if (ParseDocument(definition.source)->section) return definition.source.text;
  return Format("{}shared {} = {}\n;\n", kEmptySection, syntax::QuoteIdentifier(definition.name),
                definition.source.text);
}

}  // namespace

std::vector<std::string> DataflowsAt(const std::string& path) {
  if (IsVacant(path)) return {path};
  try {
    std::vector<std::string> found = DefinitionsBelow(path).value_or(std::vector{path});
    std::ranges::stable_partition(found, [](const std::string& each) { return fs::is_directory(each); });
    return found;
  } catch (const Failure&) {
    return {Join(path, Format("New{}", kSuffix))};
  }
}

std::string VersionOnDisk(const std::string& path) {
  const std::string folder = fs::is_regular_file(path) ? Parent(path) : path;
  const std::string bytes = BytesOf(Join(folder, kMashupFile)) + '\0' + BytesOf(Join(folder, kMetadataFile));
  return Format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

Draft OpenDraft(const std::string& path) {
  const std::string full = fs::absolute(path).lexically_normal();
  if (IsVacant(full)) return {.path = full, .mashup = std::string(kEmptySection)};
  const Definition definition = LoadDefinition(full);
  const std::string& folder = definition.folders.front();
  if (definition.container != kGen2Container || definition.source.name != Join(folder, kMashupFile))
    return {.path = full, .read_only = true, .mashup = AsSection(definition)};
  const std::string metadata = Join(folder, kMetadataFile);
  return {.path = folder,
          .mashup = definition.source.text,
          .metadata = Exists(metadata) ? ReadSavedText(metadata) : ""};
}

Definition DefinitionOf(const Draft& draft) {
  Definition definition = draft.read_only ? LoadDefinition(draft.path)
                                          : Definition{.name = ItemName(draft.path, kSuffix),
                                                       .source = {.name = std::string(kMashupFile)},
                                                       .container = std::string(kGen2Container),
                                                       .folders = {draft.path, Parent(draft.path)}};
  definition.source.text = draft.mashup;
  if (!draft.metadata.empty())
    ApplyDataflowMetadata(SavedJson::Parse(draft.metadata, std::string(kMetadataFile)), definition);
  return definition;
}

std::string SaveDraft(const Draft& draft, const std::string& version) {
  if (draft.read_only) throw UsageError("This file is read-only here. Use Save as dataflow.");
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);

  // Both files are on the disk before either takes its name.
  std::vector<std::pair<std::string, std::string>> renames;
  const absl::Cleanup tidy = [&] {
    std::error_code ignored;
    for (const auto& [partial, file] : renames) fs::remove(partial, ignored);
  };
  for (const auto& [name, text] :
       {std::pair(kMetadataFile, draft.metadata), std::pair(kMashupFile, draft.mashup)}) {
    const std::string file = fs::weakly_canonical(Join(draft.path, name));
    const std::string old = BytesOf(file);
    if (text.empty() || (!old.empty() && DecodeSavedText(old, file) == text)) continue;
    const std::string partial = Join(Parent(file), Format(".{}.{}", name, RandomUuid()));
    renames.emplace_back(partial, file);
    const std::string_view mark = old.starts_with(syntax::kByteOrderMark) ? syntax::kByteOrderMark : "";
    LocalStore().CreateIfAbsent(partial, std::string(mark) + text);
  }
  if (VersionOnDisk(draft.path) != version)
    throw ChangedOnDisk(
        Format("'{}' changed on disk after it was opened, so nothing was saved.", draft.path));
  if (!Exists(Join(draft.path, kMashupFile)))
    LocalStore().CreateIfAbsent(Join(draft.path, ".platform"),
                                NewPlatformFile(ItemName(draft.path, kSuffix)));
  for (const auto& [partial, file] : renames) LocalStore().Rename(partial, file);
  // The file is at `version`, so an edit that has since been undone made it.
  if (draft.metadata.empty()) LocalStore().Remove(Join(draft.path, kMetadataFile));
  return VersionOnDisk(draft.path);
}

void SaveDraftAs(Draft draft, const std::string& folder) {
  if (folder.empty() || !IsVacant(folder))
    throw UsageError(Format("'{}' is taken. Name a new folder, such as Sales{}.", folder, kSuffix));
  EnsureMetadata(draft);
  SaveDraft({.path = folder, .mashup = draft.mashup, .metadata = draft.metadata}, VersionOnDisk(folder));
}

}  // namespace pqflow::editor
