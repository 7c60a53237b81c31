#include "dataflow/local_host.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cctype>

#include "dataflow/failure.h"
#include "library/lakehouse/navigation.h"
#include "storage/remote/remote_stores.h"

namespace pqflow {
namespace {

enum class Style : uint8_t { kLocal, kWindows, kUrl };

// A path with no `.` or `..` left, so that whatever follows a matched prefix stays below it.
struct Address {
  Style style = Style::kLocal;
  std::string root;  // "D:", "\\server", "https://host", "/", or empty for a relative path.
  std::vector<std::string> parts;
  std::string query;

  StorageAddress InStorage() const { return {root, parts, query}; }
  bool IsStorage() const { return style == Style::kUrl && InStorage().IsStorage(); }
};

std::u16string UpperCase(std::string_view text) {
  std::u16string units = ToUtf16(text);
  for (char16_t& unit : units) unit = static_cast<char16_t>(u_toupper(unit));
  return units;
}

bool SameInAnyCase(std::string_view left, std::string_view right) {
  return left == right || UpperCase(left) == UpperCase(right);
}

Address Split(Style style, std::string root, std::string_view rest) {
  Address address{style, std::move(root)};
  std::vector<std::string>& parts = address.parts;
  while (!rest.empty()) {
    const std::string_view part = rest.substr(0, rest.find_first_of(style == Style::kWindows ? "\\/" : "/"));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    if (part.contains('\0')) {
      throw DataFormatError("A path cannot hold the character #(0000).");
    }
    if (part == "..") {
      if (!parts.empty()) parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.emplace_back(part);
    }
  }
  return address;
}

// Leaves the user and the query string, which may be secrets, out of the root and the parts.
Address ParseUrl(std::string_view url, size_t host_begin) {
  const size_t mark = url.find('?');
  const std::string_view query = mark == std::string_view::npos ? "" : url.substr(mark + 1);
  url = url.substr(0, mark);
  std::string_view host = url.substr(host_begin, url.find('/', host_begin) - host_begin);
  const std::string_view rest = url.substr(host_begin + host.size());
  // In abfss://container@account the part before `@` is a place; only one with a password is dropped.
  const size_t at = host.rfind('@');
  if (at != std::string_view::npos &&
      (host.find(':') < at || !(url.starts_with("abfs") || url.starts_with("wasb")))) {
    host.remove_prefix(at + 1);
  }
  Address address = Split(Style::kUrl, Format("{}{}", url.substr(0, host_begin), host), PercentDecode(rest));
  address.query = query;
  return address;
}

Address ParseAddress(std::string_view path) {
  if (path.starts_with(R"(\\?\)")) path.remove_prefix(4);
  if (path.size() >= 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':') {
    return Split(Style::kWindows, std::string(path.substr(0, 2)), path.substr(2));
  }
  if (path.starts_with(R"(\\)")) {
    const std::string_view server = path.substr(0, path.find_first_of("\\/", 2));
    return Split(Style::kWindows, std::string(server), path.substr(server.size()));
  }
  const size_t scheme_end = path.find("://");
  if (scheme_end != std::string_view::npos && path.find_first_of("/?") > scheme_end) {
    return ParseUrl(path, scheme_end + 3);
  }
  return Split(Style::kLocal, path.starts_with('/') ? "/" : "", path);
}

bool Covers(const Address& prefix, const Address& address) {
  if (prefix.style != address.style || prefix.parts.size() > address.parts.size()) return false;
  const auto same = [&](const std::string& left, const std::string& right) {
    return address.style == Style::kWindows ? SameInAnyCase(left, right) : left == right;
  };
  return SameInAnyCase(prefix.root, address.root) &&
         std::equal(prefix.parts.begin(), prefix.parts.end(), address.parts.begin(), same);
}

Fault NotMapped(const Address& address) {
  const bool windows = address.style == Style::kWindows;
  std::string spelling = address.root;
  for (const std::string& part : address.parts) spelling += (windows ? '\\' : '/') + part;
  const std::string cause =
      windows
          ? Format("The Windows path '{}' is not on this machine, and no --map covers it.", spelling)
          : Format("No --map covers the URL '{}', which is not in Azure storage, OneLake or S3.", spelling);
  return {Error("DataSource.Error", cause)
              .WithHint(Format("{} where the data is on this machine: --map '{}=LOCAL_PATH'. A map of any "
                               "folder above it works too.",
                               address.IsStorage() ? "Or say" : "Say", spelling))};
}

constexpr const char* kStorageAddresses =
    "az://CONTAINER/PATH, s3://BUCKET/PATH, abfss://CONTAINER@HOST/PATH, or an https:// address in Azure "
    "storage "
    "or OneLake";

// What the user maps to, or keeps lakehouses in, is allowed.
NetworkSettings NetworkSettingsOf(const Options& options) {
  NetworkSettings settings = options.network;
  const auto allow = [&](const std::string& place) {
    if (const Address address = ParseAddress(place); address.style == Style::kUrl)
      settings.allowed_hosts.push_back(address.root);
  };
  for (const PathMap& map : options.maps) allow(map.to);
  allow(options.remote_workspace);
  return settings;
}

Location LocateInStorage(RemoteStores& stores, const Address& address) {
  if (address.IsStorage()) return stores.Locate(address.InStorage());
  throw Fault{Error("DataSource.Error", Format("'{}' is not a storage address.", address.root))
                  .WithHint(Format("Give a path on this machine, or {}.", kStorageAddresses))};
}

Location LocateIfAllowed(RemoteStores& stores, const Address& address) {
  try {
    stores.CheckHost(address.InStorage());
  } catch (const Fault& fault) {
    throw Fault{fault.error.WithHint(Format("{}\n{}", fault.error->hint, NotMapped(address).error->hint))};
  }
  return stores.Locate(address.InStorage());
}

constexpr std::string_view kLakehouseType = ".Lakehouse";

bool IsGuid(std::string_view text) {
  return text.size() == 36 && text.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

// OneLake takes a workspace and its item both by id, or both by name.
std::string_view WorkspaceFor(const Options& options, std::string_view workspace, std::string_view item) {
  const std::string& id = options.home_workspace_id;
  const std::string& name = options.home_workspace_name;
  if (id.empty() || (workspace != "." && workspace != id && workspace != name)) return workspace;
  return IsGuid(item) ? id : name;
}

// Empty if the lakehouses are in the local workspace.
const std::string& LakehousesAddress(const Options& options, bool for_writing) {
  return for_writing || !options.remote_workspace.empty() ? options.remote_workspace
                                                          : options.source_workspace;
}

// The address of the folder that holds a workspace's items. OneLake's own root holds every workspace.
Address ItemsAddress(const std::string& configured, std::string_view workspace) {
  Address address = ParseAddress(configured);
  if (!address.InStorage().IsOneLake() || !address.parts.empty() || address.root.contains('@'))
    return address;
  if (workspace.empty() || workspace.starts_with('.') || workspace.contains('/')) {
    throw Fault{Error("DataSource.Error", Format("OneLake has no workspace named '{}'.", workspace))
                    .WithHint(Format("Say which is meant: --workspace {}/WORKSPACE.", address.root))};
  }
  address.parts.emplace_back(workspace);
  return address;
}

}  // namespace

void ChooseWorkspace(Options& options, const std::string& place) {
  (ParseAddress(place).style == Style::kUrl ? options.remote_workspace : options.workspace) = place;
}

std::string WithoutSecrets(std::string_view path) {
  if (!path.contains("://")) return std::string(path);
  const Address address = ParseAddress(path);
  if (address.style != Style::kUrl) return std::string(path);
  const size_t host = path.find("://") + 3;
  const std::string_view plain = path.substr(0, path.find('?'));
  return address.root + std::string(plain.substr(std::min(plain.find('/', host), plain.size())));
}

PathMap ParsePathMap(std::string_view text) {
  size_t split = text.find('=');
  for (size_t at = split; at != std::string_view::npos; at = text.find('=', at + 1)) {
    const std::string_view to = text.substr(at + 1);
    if (ParseAddress(to).IsStorage() ? to.find("://") < to.find('=')
                                     : LocalStore().Stat(std::string(to)).has_value()) {
      split = at;
      break;
    }
  }
  if (split == std::string_view::npos || split == 0 || split + 1 == text.size()) {
    throw UsageError(R"(--map takes FROM=TO, as in --map 'D:\in=data'.)");
  }
  PathMap map{std::string(text.substr(0, split)), std::string(text.substr(split + 1))};
  if (const Address to = ParseAddress(map.to); to.style != Style::kLocal && !to.IsStorage()) {
    throw UsageError(Format("In --map FROM=TO, TO is a path on this machine, or {}.", kStorageAddresses));
  }
  return map;
}

LocalHost::LocalHost(const Options& options, const std::atomic<bool>* cancelled, const LocalHost* reader)
    : options_(options),
      seeks_destination_(reader != nullptr),
      network_(reader != nullptr ? reader->network_
                                 : std::make_shared<Network>(NetworkSettingsOf(options), cancelled)),
      stores_(reader != nullptr ? reader->stores_ : std::make_shared<RemoteStores>(*network_)) {}

Location LocalHost::Locate(std::string_view path) const {
  const Address address = ParseAddress(path);
  return address.style == Style::kUrl ? LocateInStorage(*stores_, address)
                                      : Location{.path = std::string(path)};
}

std::vector<std::string> LocalHost::ItemNames(std::string_view workspace) const {
  const std::string& remote = LakehousesAddress(options_, seeks_destination_);
  if (remote.empty()) return Subfolders(Workspace());
  const Address address = ItemsAddress(remote, WorkspaceFor(options_, workspace, ""));
  std::vector<std::string> names = Subfolders(LocateInStorage(*stores_, address));
  if (!address.InStorage().IsOneLake()) return names;
  std::erase_if(names,
                [](const std::string& name) { return !IsGuid(name) && !name.ends_with(kLakehouseType); });
  for (std::string& name : names) name.resize(std::min(name.size(), name.rfind(kLakehouseType)));
  return names;
}

Location LocalHost::Item(std::string_view workspace, std::string_view item) const {
  const std::string& remote = LakehousesAddress(options_, seeks_destination_);
  if (remote.empty()) return Workspace().Child(item);
  Address address = ItemsAddress(remote, WorkspaceFor(options_, workspace, item));
  // OneLake takes an item's GUID, or else its name and type.
  const bool needs_type = address.InStorage().IsOneLake() && !IsGuid(item) && !item.contains('.');
  address.parts.push_back(Format("{}{}", item, needs_type ? kLakehouseType : ""));
  return LocateInStorage(*stores_, address);
}

bool LocalHost::Maps(std::string_view path) const {
  return std::any_of(options_.maps.begin(), options_.maps.end(),
                     [&](const PathMap& map) { return Covers(ParseAddress(map.from), ParseAddress(path)); });
}

Location LocalHost::Resolve(std::string_view path) const {
  const Address address = ParseAddress(path);
  const PathMap* longest = nullptr;
  size_t matched = 0;
  for (const PathMap& map : options_.maps) {
    const Address prefix = ParseAddress(map.from);
    if (Covers(prefix, address) && (longest == nullptr || prefix.parts.size() >= matched)) {
      longest = &map;
      matched = prefix.parts.size();
    }
  }
  if (longest == nullptr) {
    if (address.IsStorage()) return LocateIfAllowed(*stores_, address);
    if (address.style != Style::kLocal) throw NotMapped(address);
    if (path.starts_with('/') || options_.working_folder.empty()) return {.path = std::string(path)};
    return Location{.path = options_.working_folder}.Child(path);
  }

  if (Address target = ParseAddress(longest->to);
      target.style == Style::kUrl && address.style != Style::kWindows) {
    // The whole address chooses the credential.
    target.parts.insert(target.parts.end(), address.parts.begin() + static_cast<ptrdiff_t>(matched),
                        address.parts.end());
    return LocateInStorage(*stores_, target);
  }
  Location location = Locate(longest->to);
  if (!location.store->Stat(location.path)) {
    throw Fault{
        Error("DataSource.NotFound", Format("--map leads to '{}', which does not exist.", location.path))
            .WithHint("Give the folder that holds the data after the = sign.")};
  }
  for (size_t i = matched; i < address.parts.size(); ++i) {
    location = address.style == Style::kWindows ? ChildInAnyCase(location, address.parts[i])
                                                : location.Child(address.parts[i]);
  }
  return location;
}

Location LocalHost::ChildInAnyCase(const Location& folder, const std::string& name) const {
  Location exact = folder.Child(name);
  if (exact.store->Stat(exact.path)) return exact;

  const std::scoped_lock lock(mutex_);
  if (!spellings_.contains(folder.path)) {
    std::multimap<std::u16string, std::string> names;
    for (const FileInfo& entry : folder.store->List(folder.path).value_or(std::vector<FileInfo>())) {
      names.emplace(UpperCase(entry.name), entry.name);
    }
    spellings_[folder.path] = std::move(names);
  }
  const auto [first, end] = spellings_[folder.path].equal_range(UpperCase(name));
  if (first == end) return exact;
  if (std::next(first) != end) {
    throw Fault{Error("DataSource.Error", Format("The name '{}' could mean '{}' or '{}' in '{}'.", name,
                                                 first->second, std::next(first)->second, folder.path))
                    .WithHint("Windows paths ignore letter case. Rename one, or spell the name exactly.")};
  }
  return folder.Child(first->second);
}

}  // namespace pqflow
