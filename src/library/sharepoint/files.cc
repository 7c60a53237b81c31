#include "library/sharepoint/files.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "eval/loss_report.h"
#include "library/files/attributes.h"
#include "library/sharepoint/folder_filter.h"
#include "table/operators.h"
#include "value/temporal_convert.h"

namespace pqflow {
namespace {

constexpr std::string_view kChildren =
    "/children?$top=999&$select=id,name,size,file,folder,package,createdDateTime,lastModifiedDateTime,"
    "@microsoft.graph.downloadUrl";

struct Entry {
  FileInfo info;
  std::string folder;  // As M spells it, with the last slash.
  std::string drive;
  std::string item;  // Its path in Graph.
  std::string ready_link;

  std::string Path() const { return folder + info.name; }
  std::string AsFolder() const { return Path() + '/'; }
  std::string Children() const { return item + std::string(kChildren); }
};

FileInfo InfoOf(const Context& context, const Value& item, std::string name, bool is_folder) {
  const auto ticks = [&](std::string_view field) -> int64_t {
    const Outcome<Value> time = TextToTemporal(TextIn(item, field), Kind::kDateTimeZone, context.locale);
    return time.ok() && !time->IsNull() ? time->AsMoment().UtcTicks() : 0;
  };
  const Value size = Option(item, "size");
  return {.name = std::move(name),
          .is_folder = is_folder,
          .size = size.Is(Kind::kNumber) ? size.AsInt64() : 0,
          .created_ticks = ticks("createdDateTime"),
          .modified_ticks = ticks("lastModifiedDateTime")};
}

// A library is named as its address has it: "Shared Documents", though its title is "Documents".
std::vector<Entry> Libraries(const Graph& graph, const std::string& site_id) {
  std::vector<Entry> libraries;
  for (const Value& drive : graph.List(Format("/sites/{}/drives", site_id))) {
    const std::string address = PercentDecode(absl::StripSuffix(TextIn(drive, "webUrl"), "/"));
    const size_t name = address.rfind('/') + 1;
    const std::string path = "/drives/" + IdOf(drive);
    libraries.push_back({InfoOf(graph.context(), drive, address.substr(name), true), address.substr(0, name),
                         path, path + "/root"});
  }
  return libraries;
}

Entry ChildOf(const Graph& graph, const Entry& parent, const Value& item) {
  const bool is_folder = !Option(item, "folder").IsNull() || !Option(item, "package").IsNull();
  return {InfoOf(graph.context(), item, TextIn(item, "name"), is_folder), parent.AsFolder(), parent.drive,
          Format("{}/items/{}", parent.drive, IdOf(item)), TextIn(item, "@microsoft.graph.downloadUrl")};
}

Value FolderContents(const Graph& graph, const Entry& folder);

std::vector<Lazy> RowOf(const Graph& graph, const Entry& entry) {
  static const NamesRef attribute_names = MakeNames({"Content Type", "Kind", "Size"});
  const FileInfo& info = entry.info;
  std::vector<Lazy> attributes = AttributesOf(info, FolderKind::kDataLake).AsRecord().fields();
  attributes.resize(attribute_names->size());
  const auto content = [&]() -> Lazy {
    if (info.is_folder) return Defer([graph, entry] { return FolderContents(graph, entry); });
    const Download download = graph.Content({entry.item + "/content", entry.ready_link, entry.Path(), true});
    return DownloadBinary(graph.context(), download, entry.Path(), info.size);
  };
  const auto date = [](int64_t ticks) { return ticks == 0 ? Value() : LocalDateTime(ticks); };
  return {content(),
          info.name,
          info.is_folder ? "" : ExtensionOf(info.name),
          Value(),
          date(info.modified_ticks),
          date(info.created_ticks),
          MakeRecord(attribute_names, std::move(attributes)),
          entry.folder};
}

PlanRef TableOf(const Graph& graph, const std::string& root, FolderDepth depth,
                const std::vector<Entry>& entries) {
  std::vector<std::pair<std::string, const Entry*>> sorted;
  sorted.reserve(entries.size());
  for (const Entry& entry : entries) sorted.emplace_back(entry.Path(), &entry);
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& left, const auto& right) {
    return CompareOrdinal(left.first, right.first) < 0;
  });
  // A folder that grows while it is listed may show an item on two pages.
  const auto is_same = [](const auto& left, const auto& right) { return left.first == right.first; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), is_same), sorted.end());
  std::vector<std::vector<Lazy>> rows;
  std::vector<ListedFile> listed;
  for (const auto& [path, entry] : sorted) {
    rows.push_back(RowOf(graph, *entry));
    listed.push_back({path, entry->info.is_folder, entry->info.size, entry->info.modified_ticks});
  }
  const PlanRef cells = FromCells(graph.context(), FolderType(root, depth, FolderKind::kDataLake), rows);
  const auto listing =
      Make<Plan>(graph.context(), Format("List the folder {}", root), cells->type(), std::vector<PlanRef>(),
                 [cells](const ScanRequest& request) { return cells->Scan(request); });
  listing->buffered = cells->buffered;
  graph.context().losses->NoteListing(listed);
  listing->listed = std::move(listed);
  return listing;
}

Value FolderContents(const Graph& graph, const Entry& folder) {
  std::vector<Entry> entries;
  for (const Value& item : graph.List(folder.Children())) entries.push_back(ChildOf(graph, folder, item));
  return TableOf(graph, folder.AsFolder(), FolderDepth::kOneLevel, entries);
}

// The files of the folders that match, and of those on the way to them.
std::vector<Entry> Walk(const Graph& graph, const Url& site, const FolderPatterns& patterns) {
  std::vector<Entry> folders;
  std::vector<Entry> files;
  std::vector<std::string> paths;
  const auto visit = [&](Entry entry) {
    if (!entry.info.is_folder) return files.push_back(std::move(entry));
    const std::string folder = entry.AsFolder();
    const bool leads_to_match =
        std::any_of(patterns.begin(), patterns.end(), [&](const FolderPattern& pattern) {
          return pattern.text.starts_with(folder) || (!pattern.exact && folder.starts_with(pattern.text));
        });
    if (!leads_to_match) return;
    paths.push_back(entry.Children());
    folders.push_back(std::move(entry));
  };
  for (Entry& library : Libraries(graph, SiteId(graph, site))) visit(std::move(library));
  graph.ListEach(paths,
                 [&](size_t index, const Value& item) { visit(ChildOf(graph, folders[index], item)); });
  return files;
}

std::string RootOf(const Url& site) {
  return Format("{}/", absl::StripSuffix(PercentDecode(site.Shown()), "/"));
}

bool IsSharePointOnline(const Url& url) {
  return url.host.ends_with(".sharepoint.com") || url.host.ends_with(".sharepoint.us") ||
         url.host.ends_with(".sharepoint.cn");
}

// The path of a file's content in Graph; or nothing. A site's address does not show where it ends, so each
// longer one is tried in turn, for subsites.
std::optional<std::string> ContentPath(const Graph& graph, const Url& file) {
  const std::string address = PercentDecode(file.Shown());
  const bool in_collection = absl::StartsWithIgnoreCase(file.path, "/sites/") ||
                             absl::StartsWithIgnoreCase(file.path, "/teams/") ||
                             absl::StartsWithIgnoreCase(file.path, "/personal/");
  size_t end = in_collection ? file.path.find('/', file.path.find('/', 1) + 1) : 0;
  for (Url site = file; end != std::string::npos; end = file.path.find('/', end + 1)) {
    site.path = file.path.substr(0, end);
    const Value found = FindSite(graph, site);
    if (found.IsNull()) break;
    for (const Entry& library : Libraries(graph, IdOf(found))) {
      const std::string root = library.AsFolder();
      if (!absl::StartsWithIgnoreCase(address, root)) continue;
      return Format("{}:/{}:/content", library.item, PercentEncode(address.substr(root.size()), "/~"));
    }
  }
  return std::nullopt;
}

}  // namespace

Value SiteFiles(const Graph& graph, const Url& site) {
  const std::string root = RootOf(site);
  const auto list = [graph, site, root](const FolderPatterns& patterns) {
    std::string key = "SharePoint " + root;
    for (const auto& [text, exact] : patterns) key += Format(" {} {} {}", exact, text.size(), text);
    return AsPlan(graph.context().Remember(key, [graph, site, root, patterns]() -> Value {
      return TableOf(graph, root, FolderDepth::kAllFiles, Walk(graph, site, patterns));
    }));
  };
  return NarrowableListing(graph.context(), Format("List the site {}", root),
                           FolderType(root, FolderDepth::kAllFiles, FolderKind::kDataLake), list);
}

Value SiteContents(const Graph& graph, const Url& site) {
  return TableOf(graph, RootOf(site), FolderDepth::kOneLevel, Libraries(graph, SiteId(graph, site)));
}

std::optional<Download> SharePointFile(Context& context, const std::string& address,
                                       const std::vector<int>& manual_statuses) {
  const std::optional<Url> url = ParseSharePointUrl(address);
  // SharePoint's own services are under names such as _api and _layouts.
  const auto is_under = [&](std::string_view name) { return absl::StrContainsIgnoreCase(url->path, name); };
  if (!url || !IsSharePointOnline(*url) || is_under("/_api/") || is_under("/_vti_bin/") ||
      is_under("/_layouts/"))
    return std::nullopt;
  const Credential* credential = NetworkOf(context).CredentialFor(*url);
  if (credential == nullptr || !credential->UsesTokens()) return std::nullopt;
  const Graph graph(context, *url);
  const std::string shown = PercentDecode(url->Shown());
  const std::optional<std::string> path =
      url->path.starts_with("/:")
          ? Format("/shares/u!{}/driveItem/content", absl::WebSafeBase64Escape(address))
          : ContentPath(graph, *url);
  if (!path) {
    throw Error("DataSource.Error",
                Format("Web.Contents failed to get contents from '{}' (404): Not Found", shown))
        .WithHint("The address is in no document library that the connection can see.");
  }
  const bool manual_404 = std::ranges::contains(manual_statuses, 404);
  return graph.Content({.path = *path, .shown = shown, .manual_404 = manual_404});
}

}  // namespace pqflow
