#include "library/files/folder_table.h"

#include <algorithm>
#include <unordered_map>

#include "eval/loss_report.h"
#include "format/encoding.h"
#include "library/files/attributes.h"
#include "library/files/pins.h"
#include "library/files/place.h"
#include "library/host.h"
#include "storage/remote/remote_store.h"
#include "table/operators.h"
#include "table/step_facts.h"
#include "value/literal.h"
#include "value/thread.h"

namespace pqflow {
namespace {

// Folders that all link to each other have more paths than could ever be listed.
constexpr int kMaxPathsToFolder = 64;

struct Entry {
  FileInfo info;
  Location location;
  std::string folder;  // As M spells it, with the last separator.
  std::string order;   // The path below the root, with `/` whatever M's separator is.
};

char SeparatorOf(std::string_view spelling) {
  const bool windows = spelling.starts_with(R"(\\)") || (spelling.size() >= 2 && spelling[1] == ':');
  return windows ? '\\' : '/';
}

// With one separator at the end. Windows accepts either slash, and answers with backslashes.
std::string FolderSpelling(std::string spelling) {
  const char separator = SeparatorOf(spelling);
  std::replace(spelling.begin(), spelling.end(), '/', separator);
  if (!spelling.ends_with(separator)) spelling += separator;
  return spelling;
}

class Walk {
 public:
  Walk(const Context& context, FolderDepth depth, char separator)
      : context_(context), depth_(depth), separator_(separator) {}

  void List(const Location& location, uint64_t identity, const std::string& spelling,
            const std::string& order) {
    if (identity != 0 && !MayEnter(identity, spelling)) return;
    CheckStack();
    context_.CheckCancelled();
    ancestors_.push_back(identity);
    for (FileInfo& info : location.store->List(location.path).value_or(std::vector<FileInfo>())) {
      Location child = location.Child(info.name);
      info.name = DecodeText(info.name);  // A name on Linux need not be UTF-8.
      std::string child_order = order + info.name;
      if (info.is_folder && depth_ == FolderDepth::kAllFiles) {
        List(child, info.identity, spelling + info.name + separator_, child_order + '/');
      } else {
        entries_.push_back({std::move(info), std::move(child), spelling, std::move(child_order)});
      }
    }
    ancestors_.pop_back();
  }

  // False if the store has no flat listing, or finds no file with it.
  bool ListFlat(const Location& location, const std::string& spelling) {
    RemoteStore* const store = RemoteStore::Of(location);
    if (store == nullptr || depth_ != FolderDepth::kAllFiles) return false;
    for (FileInfo& info : store->ListBelow(location.path).value_or(std::vector<FileInfo>())) {
      Location child = location.Child(info.name);
      std::string order = DecodeText(info.name);
      const size_t name = order.rfind('/') + 1;
      std::string folder = spelling + order.substr(0, name);
      std::replace(folder.begin(), folder.end(), '/', separator_);
      info.name = order.substr(name);
      entries_.push_back({std::move(info), std::move(child), std::move(folder), std::move(order)});
    }
    return !entries_.empty();
  }

  std::vector<Entry> TakeSorted() {
    std::stable_sort(entries_.begin(), entries_.end(), [](const Entry& left, const Entry& right) {
      return CompareOrdinal(left.order, right.order) < 0;
    });
    return std::move(entries_);
  }

 private:
  // A link back to a folder that is being listed leads to no new file.
  bool MayEnter(uint64_t identity, const std::string& spelling) {
    if (std::ranges::contains(ancestors_, identity)) return false;
    if (++visits_[identity] <= kMaxPathsToFolder) return true;
    throw Fault{Error("DataSource.Error", Format("Links lead to the folder '{}' by more than {} paths.",
                                                 spelling, kMaxPathsToFolder))
                    .WithHint("Remove the links, or list a folder that does not hold them.")};
  }

  const Context& context_;
  FolderDepth depth_;
  char separator_;
  std::vector<uint64_t> ancestors_;
  std::unordered_map<uint64_t, int> visits_;
  std::vector<Entry> entries_;
};

void NameByPath(std::vector<Entry>& entries, const std::string& root) {
  for (Entry& entry : entries) {
    entry.info.name = entry.order;
    entry.folder = root;
  }
}

// `place` is where the file is, with the spelling of its folder.
std::vector<Lazy> RowOf(Context& context, const FileInfo& info, SpeltLocation place, FolderKind kind) {
  const Value folder = place.spelling;
  place.spelling += info.name;
  Lazy content = info.is_folder ? Defer([&context, place, kind]() -> Value {
    return FolderTable(context, place, FolderDepth::kOneLevel, kind);
  })
                                : FileBinary(context, place);
  std::vector<Lazy> row{std::move(content),
                        info.name,
                        info.is_folder ? "" : ExtensionOf(info.name),
                        LocalDateTime(info.accessed_ticks),
                        LocalDateTime(info.modified_ticks),
                        LocalDateTime(info.created_ticks),
                        AttributesOf(info, kind),
                        folder};
  if (kind == FolderKind::kLakehouse)
    row.insert(row.end(), {info.is_folder ? "Folder" : "File", !info.is_folder});
  return row;
}

// For a destination, any name leads somewhere: to a folder or a file that need not exist yet.
Value DestinationRow(Context& context, const SpeltLocation& folder, FolderKind kind, const NamesRef& columns,
                     const std::string& name) {
  if (name.empty() || name == "." || name == ".." || name.find_first_of("/\\") != std::string::npos) {
    throw Fault{Error("DataSource.Error", Format("{} cannot name a file or folder.", Brief(name)))
                    .WithHint("Use a name that holds no slash, with a navigation step for each folder.")};
  }
  const Location location = folder.location.Child(name);
  const FileInfo info =
      location.store->Stat(location.path).value_or(FileInfo{.name = name, .is_folder = true});
  std::vector<Lazy> row = RowOf(context, info, {location, FolderSpelling(folder.spelling)}, kind);
  row[0] = Defer(
      [content = row[0], location] { return MarkPlace(content.Force(), {PlaceKind::kFile, location}); });
  return MakeRecord(columns, std::move(row));
}

bool LeadsAnywhere(const Context& context, FolderDepth depth) {
  return context.host->SeeksDestination() && depth == FolderDepth::kOneLevel;
}

FolderEntries FindEntries(const Context& context, const SpeltLocation& folder, FolderDepth depth,
                          FolderKind kind) {
  std::string root = FolderSpelling(folder.spelling);
  Walk walk(context, depth, root.back());
  const bool listed = walk.ListFlat(folder.location, root);
  const std::optional<FileInfo> info =
      listed ? FileInfo{.is_folder = true} : folder.location.store->Stat(folder.location.path);
  if (info ? !info->is_folder && kind == FolderKind::kWindows : !LeadsAnywhere(context, depth)) {
    const Error error = NotFound(Format("We couldn't find the folder '{}'.", root), folder);
    throw info ? error.WithHint("This is a file. Read it with File.Contents, or list its folder.") : error;
  }
  std::vector<Entry> entries;
  if (info && info->is_folder) {
    if (!listed) walk.List(folder.location, info->identity, root, "");
    entries = walk.TakeSorted();
    if (kind == FolderKind::kBlobs) NameByPath(entries, root);
  } else if (info) {  // A data lake's URL may name one file.
    root.resize(root.rfind(root.back(), root.size() - 2) + 1);
    entries.push_back({*info, folder.location, root});
  }
  FolderEntries found{std::move(root)};
  found.entries.reserve(entries.size());
  for (Entry& entry : entries)
    found.entries.push_back({std::move(entry.info), entry.location.path.substr(folder.location.path.size()),
                             std::move(entry.folder)});
  return found;
}

Value ListFolder(Context& context, const SpeltLocation& folder, FolderDepth depth, FolderKind kind,
                 const std::string& key) {
  const auto find = [&] { return FindEntries(context, folder, depth, kind); };
  const auto [root, entries] = context.host->pins ? context.host->pins->Listing(key, find) : find();
  std::vector<std::vector<Lazy>> rows;
  rows.reserve(entries.size());
  for (const FolderEntry& entry : entries) {
    Location location{folder.location.store, folder.location.path + entry.below};
    rows.push_back(RowOf(context, entry.info, {std::move(location), entry.folder}, kind));
  }
  const PlanRef cells = FromCells(context, FolderType(root, depth, kind), rows);
  const auto listing =
      Make<Plan>(context, Format("List the folder {}", root), cells->type(), std::vector<PlanRef>(),
                 DescribedScanner{PortableListing(),
                                  [cells](const ScanRequest& request) { return cells->Scan(request); }});
  listing->buffered = cells->buffered;
  listing->listed.emplace().reserve(entries.size());
  for (const FolderEntry& entry : entries) {
    const FileInfo& file = entry.info;
    listing->listed->push_back({entry.folder + file.name, file.is_folder, file.size, file.modified_ticks});
  }
  context.losses->NoteListing(*listing->listed);
  if (LeadsAnywhere(context, depth)) {
    listing->navigate = [&context, folder, kind, cells](const Record& key) -> std::optional<Value> {
      if (key.Find("Name") == nullptr) return cells->FindRow(key);
      return DestinationRow(context, folder, kind, cells->schema().names, key.Get("Name").AsString());
    };
  }
  return listing;
}

}  // namespace

Value FolderType(const std::string& root, FolderDepth depth, FolderKind kind) {
  const Value& text = PrimitiveType(Kind::kText);
  const Value date = Nullable(PrimitiveType(Kind::kDateTime));
  std::vector<std::string> names{"Content",       "Name",         "Extension",  "Date accessed",
                                 "Date modified", "Date created", "Attributes", "Folder Path"};
  const Value& content = depth == FolderDepth::kAllFiles ? PrimitiveType(Kind::kBinary) : AnyType();
  std::vector<Value> types{content, text, text, date, date, date, PrimitiveType(Kind::kRecord), text};
  if (kind == FolderKind::kLakehouse) {
    names.insert(names.end(), {"ItemKind", "IsLeaf"});
    types.insert(types.end(), {text, PrimitiveType(Kind::kLogical)});
  }
  Type type = TableType(MakeNames(std::move(names)), std::move(types)).AsType();
  type.keys.push_back({.columns = {"Folder Path", "Name"}, .primary = true});
  return MakeType(type).WithMetadata(MakeRecord({{"FileSystemTable.RootPath", root}}));
}

PlanRef FolderTable(Context& context, const SpeltLocation& folder, FolderDepth depth, FolderKind kind) {
  const std::string key = Format("folder {} {} {}", static_cast<int>(depth), static_cast<int>(kind),
                                 FolderSpelling(folder.spelling));
  return AsPlan(context.Remember(
      key, [&context, folder, depth, kind, key] { return ListFolder(context, folder, depth, kind, key); }));
}

}  // namespace pqflow
