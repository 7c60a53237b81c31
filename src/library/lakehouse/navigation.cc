#include "library/lakehouse/navigation.h"

#include <algorithm>

#include "library/files/pins.h"
#include "library/host.h"
#include "table/operators.h"
#include "table/scan.h"
#include "value/literal.h"

namespace pqflow {

bool BreaksPath(char c) { return c == '/' || c == '\\' || static_cast<uint8_t>(c) < ' '; }

Location InWorkspace(const Context& context, const WorkspacePath& path,
                     const std::optional<std::string>& workspace) {
  Location location = context.host->Workspace();
  for (const std::string& name : path) {
    if (name.empty() || name.starts_with('.') || std::any_of(name.begin(), name.end(), BreaksPath)) {
      throw Fault{Error("DataSource.Error",
                        Format("{} cannot name an item, schema or table of the workspace.", Brief(name)))
                      .WithHint("Use a name that is not empty, starts with no dot, and holds no slash.")};
    }
    location =
        workspace && &name == path.data() ? context.host->Item(*workspace, name) : location.Child(name);
  }
  return location;
}

bool Exists(const Location& location) { return location.store->Stat(location.path).has_value(); }
bool IsDeltaTable(const Location& folder) { return Exists(folder.Child("_delta_log")); }

std::vector<std::string> Subfolders(const Location& folder) {
  std::vector<std::string> names;
  for (const FileInfo& entry : folder.store->List(folder.path).value_or(std::vector<FileInfo>())) {
    if (entry.is_folder && !entry.name.starts_with('.')) names.push_back(entry.name);
  }
  return names;
}

std::optional<std::string> KeyText(const Record& key, std::string_view field, std::string_view other) {
  const Lazy* found = key.Find(field) != nullptr ? key.Find(field) : key.Find(other);
  if (found == nullptr) return std::nullopt;
  return found->Force().AsString();
}

Value NavigationTable(Context& context, const std::string& label, std::vector<std::string> columns,
                      std::function<std::vector<Cells>()> list,
                      std::function<std::optional<Cells>(const Record& key)> find) {
  const NamesRef names = MakeNames(std::move(columns));
  const Value type = TableType(names);
  const Scanner scanner = [&context, type, list = std::move(list)](const ScanRequest&) {
    return PiecesOf(
        context, [&context, type, list] { return ReadFirst(*FromCells(context, type, list()), SIZE_MAX); });
  };
  const PlanRef listing = MakePlan(context, label, type, {}, scanner);
  const Ref<Plan> table = Make<Plan>(context, label, type, std::vector<PlanRef>(), scanner);
  table->navigate = [names, listing, find = std::move(find)](const Record& key) -> std::optional<Value> {
    std::optional<Cells> cells = find(key);
    if (cells) return MakeRecord(names, std::move(*cells));
    return listing->FindRow(key);
  };
  return table;
}

Value WorkspacesTable(Context& context, const std::function<Value(const std::string& workspace)>& items) {
  const auto row = [items](const std::string& id) {
    return Cells{id, id, items(id), "Folder", "Workspace", false};
  };
  return NavigationTable(
      context, "List the workspaces",
      {"workspaceId", "workspaceName", "Data", "ItemKind", "ItemName", "IsLeaf"},
      [row] { return std::vector<Cells>{row(".")}; },
      [row](const Record& key) -> std::optional<Cells> {
        const std::optional<std::string> id = KeyText(key, "workspaceId", "workspaceName");
        return id ? std::optional(row(*id)) : std::nullopt;
      });
}

Lazy TableData(Context& context, PlaceKind kind, WorkspacePath path, std::optional<std::string> workspace) {
  return Defer([&context, kind, path = std::move(path), workspace = std::move(workspace)] {
    const Location table = InWorkspace(context, path, workspace);
    if (context.host->SeeksDestination()) {
      return MarkPlace(FromCells(context, TableType(MakeNames({})), {}), {kind, table});
    }
    return context.Remember("table " + table.path,
                            [&context, table] { return Value(ReadPinnedDeltaTable(context, table)); });
  });
}

}  // namespace pqflow
