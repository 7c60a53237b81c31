#include "dataflow/losses/file_notes.h"

#include <absl/strings/ascii.h>
#include <xxhash.h>

#include <algorithm>

#include "dataflow/display.h"
#include "eval/loss_report.h"
#include "library/files/attributes.h"
#include "library/files/folder_table.h"
#include "value/binary.h"
#include "value/literal.h"

namespace pqflow {
namespace {

void Note(const Context& context, LossRule rule, const std::string& file, std::string_view message) {
  Error error = DataFormatError(message);
  error.Edit().file = file;
  context.losses->RecordOnce(rule, error);
}

std::string NameOf(const ListedFile& file) { return file.path.substr(file.path.find_last_of("/\\") + 1); }

std::string Extension(const ListedFile& file) { return std::string(ExtensionOf(NameOf(file))); }

std::optional<Location> PlaceOf(const Value& binary) {
  return binary.IsNull() ? std::nullopt : LocationOfFile(binary.AsBinary());
}

void RecordUnread(const Context& context, const std::vector<const ListedFile*>& read,
                  const std::vector<const ListedFile*>& unread) {
  std::set<std::string> extensions, in_lower_case;
  for (const ListedFile* file : read) {
    extensions.insert(Extension(*file));
    in_lower_case.insert(absl::AsciiStrToLower(Extension(*file)));
  }
  const std::string message =
      Format("Of {} listed, {} were read for this output, and this is one of the others.",
             Counted(std::ssize(read) + std::ssize(unread), "file"), read.size());
  for (const ListedFile* file : unread) {
    // One file is picked from its folder, and leaves no others out.
    if (read.size() > 1) Note(context, LossRule::kUnreadFiles, file->path, message);
    const std::string extension = Extension(*file);
    if (!extensions.contains(extension) && in_lower_case.contains(absl::AsciiStrToLower(extension))) {
      Note(context, LossRule::kExtensionCase, file->path,
           "This file was not read, and its extension differs from that of the others only in letter case.");
    }
  }
}

// What tells a file from others of its size, without reading all of it or fetching it again.
std::string Likeness(const ListedFile& file, const Value& binary) {
  constexpr size_t kSampleBytes = size_t{16} << 10;
  const std::optional<Location> place = PlaceOf(binary);
  if (!place || place->store != &LocalStore()) return NameOf(file);
  const auto size = static_cast<size_t>(file.size);
  std::string ends(std::min(size, 2 * kSampleBytes), '\0');
  const size_t head = std::min(size, kSampleBytes);
  binary.AsBinary().ReadAt(0, ends.data(), head);
  if (ends.size() > head)
    binary.AsBinary().ReadAt(size - (ends.size() - head), &ends[head], ends.size() - head);
  return Format("/{}", XXH3_64bits(ends.data(), ends.size()));
}

void RecordCopies(const Context& context, const std::vector<const ListedFile*>& read, const FilesUsed& used) {
  // What is known already spares looking into most files again.
  std::map<std::pair<int64_t, uint64_t>, std::vector<const ListedFile*>> alike;
  for (const ListedFile* file : read) {
    const Value& binary = used.read.at(file->path);
    if (file->size > 0)
      alike[{file->size, binary.IsNull() ? 0 : HashOfStart(binary.AsBinary())}].push_back(file);
  }
  for (const auto& [key, files] : alike) {
    if (files.size() < 2) continue;
    std::map<std::string, const ListedFile*> seen;
    for (const ListedFile* file : files) {
      context.CheckCancelled();
      const auto [first, is_new] = seen.try_emplace(Likeness(*file, used.read.at(file->path)), file);
      if (!is_new)
        Note(context, LossRule::kDuplicateFiles, file->path,
             Format("This file seems to be a copy of '{}', and both were read.", first->second->path));
    }
  }
}

void RecordOtherSheets(const Context& context, const std::vector<const ListedFile*>& read,
                       const std::map<std::string, std::set<std::string>>& all) {
  std::map<std::string, std::set<std::string>> sheets;
  for (const ListedFile* file : read) {
    if (const auto found = all.find(file->path); found != all.end()) sheets.insert(*found);
  }
  if (sheets.empty() || std::ranges::any_of(sheets, [](const auto& file) { return file.second.size() > 1; }))
    return;
  const auto& [first_file, usual] = *sheets.begin();
  for (const auto& [file, names] : sheets) {
    if (names != usual)
      Note(context, LossRule::kDifferingSheets, file,
           Format("This workbook gave {}, where '{}' gave {}.", Brief(*names.begin()), first_file,
                  Brief(*usual.begin())));
  }
}

}  // namespace

void RecordOddFiles(const Context& context) {
  const FilesUsed used = context.losses->Files();
  for (const std::vector<ListedFile>& listing : used.listings) {
    std::vector<const ListedFile*> read, unread;
    for (const ListedFile& file : listing) {
      if (!file.is_folder) (used.read.contains(file.path) ? read : unread).push_back(&file);
    }
    if (!read.empty() && !unread.empty()) RecordUnread(context, read, unread);
    RecordCopies(context, read, used);
    for (const auto& [step, sheets] : used.sheets) RecordOtherSheets(context, read, sheets);
  }
}

std::vector<std::string> MarkInputs(const Context& context, const std::string& query,
                                    const std::vector<std::string>& earlier) {
  constexpr size_t kMostMarks = 10'000;
  const FilesUsed used = context.losses->Files();
  std::map<std::string_view, const ListedFile*> listed;
  for (const std::vector<ListedFile>& listing : used.listings) {
    for (const ListedFile& file : listing) listed.emplace(file.path, &file);
  }
  const std::set<std::string_view> loaded(earlier.begin(), earlier.end());
  std::vector<std::string> marks;
  for (const auto& [path, binary] : used.read) {
    std::optional<FileInfo> info;
    if (const auto found = listed.find(path); found != listed.end()) {
      info = {.size = found->second->size, .modified_ticks = found->second->modified_ticks};
    } else if (const std::optional<Location> place = PlaceOf(binary)) {
      info = place->store->Stat(place->path);
    }
    if (!info || marks.size() == kMostMarks) continue;
    const std::string facts = Format("{}|{}|{}|{}", query, path, info->size, info->modified_ticks);
    marks.push_back(Format("{:016x}", XXH3_64bits(facts.data(), facts.size())));
    if (loaded.contains(marks.back()))
      Note(context, LossRule::kReloadedFiles, path,
           "The table's last commit read this same file. To load each file once, pass --new-files-only.");
  }
  return marks;
}

std::string SourceAt(const Context& context, const Location& place) {
  for (const auto& [path, binary] : context.losses->Files().read) {
    if (const std::optional<Location> source = PlaceOf(binary); source && Overlap(*source, place))
      return path;
  }
  return {};
}

}  // namespace pqflow
