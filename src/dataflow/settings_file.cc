#include "dataflow/settings_file.h"

#include <algorithm>

#include "dataflow/connection_settings.h"
#include "dataflow/containers/paths.h"
#include "dataflow/definition.h"
#include "dataflow/display.h"
#include "dataflow/failure.h"
#include "dataflow/local_host.h"
#include "dataflow/memory_size.h"
#include "dataflow/setting.h"

namespace pqflow {
namespace {

constexpr std::string_view kFileName = "pqflow.toml";

template <class T>
void UnlessSet(std::optional<T>& option, std::type_identity_t<T> value) {
  if (!option) option = std::move(value);
}

LossRule RuleOf(const Setting& setting) {
  if (const std::optional<LossRule> rule = FindLossRule(setting.Text())) return *rule;
  const std::vector<std::string_view> names = LossRuleNames();
  throw setting.Expected("rules among " + CommaSeparated({names.begin(), names.end()}));
}

size_t BytesOf(const Setting& setting) {
  try {
    return ParseMemorySize(setting.Text());
  } catch (const UsageError&) {
    throw setting.Expected(R"(a size of at least 64MB, such as "4GB")");
  }
}

// Of two maps or parameters the later one holds, so the file's go before those that were typed.
void AddMaps(const Setting& table, Options& options) {
  auto place = std::ranges::find(options.maps, false, &PathMap::is_default);
  for (const Setting& map : table.Fields()) {
    if (map.key().empty()) throw table.Expected("a path or URL before each =");
    place = options.maps.insert(place, {map.key(), map.Place()}) + 1;
  }
}

void AddParameters(const Setting& table, Options& options) {
  for (const Setting& parameter : table.Fields()) {
    options.parameters.emplace(options.parameters.begin(), parameter.key(), parameter.Spelling());
  }
}

void AddQuerySettings(const Setting& table, Options& options) {
  for (const Setting& query : table.Fields()) {
    const auto accept = [&](const Setting& rules) {
      for (const Setting& rule : rules.Items()) options.accepted_in.emplace_back(query.key(), RuleOf(rule));
    };
    query.ReadFields({{"accept", accept}});
  }
}

// Every key of the file. `options` holds what was typed, which wins. Read a path with Place, and call
// NeedsTrust on whatever runs a command, reads a secret or allows a host.
std::vector<Setting::Key> KeysFor(Options& options) {
  return {
      {"accept",
       [&](const Setting& rules) {
         for (const Setting& rule : rules.Items()) options.accepted.push_back(RuleOf(rule));
       }},
      {"allow-host", [&](const Setting& hosts) { AddAllowedHosts(hosts, options.network); }},
      {"connection", [&](const Setting& table) { AddConnections(table, options.network); }},
      {"culture", [&](const Setting& name) { UnlessSet(options.culture, name.Text()); }},
      {"fast-copy", [&](const Setting& flag) { UnlessSet(options.fast_copy, flag.Switch()); }},
      {"map", [&](const Setting& table) { AddMaps(table, options); }},
      {"memory", [&](const Setting& size) { UnlessSet(options.memory_bytes, BytesOf(size)); }},
      {"modern", [&](const Setting& flag) { UnlessSet(options.modern, flag.Switch()); }},
      {"param", [&](const Setting& table) { AddParameters(table, options); }},
      {"partition-by",
       [&](const Setting& columns) {
         std::vector<std::string> names;
         for (const Setting& column : columns.Items()) names.push_back(column.Text());
         if (options.partition_by.empty()) options.partition_by = std::move(names);
       }},
      {"partitioned", [&](const Setting& flag) { UnlessSet(options.partitioned, flag.Switch()); }},
      {"query", [&](const Setting& table) { AddQuerySettings(table, options); }},
      {"request-timeout",
       [&](const Setting& seconds) { UnlessSet(options.network.timeout_seconds, seconds.Number(1, 86400)); }},
      {"retries", [&](const Setting& count) { UnlessSet(options.network.retries, count.Number(0, 100)); }},
      {"threads", [&](const Setting& count) { UnlessSet(options.threads, count.Number(1, kMaxThreads)); }},
      {"timeout",
       [&](const Setting& seconds) {
         UnlessSet(options.timeout_seconds, seconds.Number(1, kMaxTimeoutSeconds));
       }},
      {"value-set", [&](const Setting& name) { UnlessSet(options.value_set, name.Text()); }},
      {"variable-library",
       [&](const Setting& folders) {
         for (const Setting& folder : folders.Items()) options.variable_libraries.push_back(folder.Place());
       }},
      {"workbook", [&](const Setting& path) { UnlessSet(options.workbook, path.Place()); }},
      {"workspace",
       [&](const Setting& folder) {
         const std::string path = folder.Place();
         if (!std::exchange(options.workspace_chosen, true)) ChooseWorkspace(options, path);
       }},
  };
}

// Both give nothing if none of the folders has a file.
std::optional<Setting> FindFile(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    if (Exists(Join(folder, kFileName))) return Setting::ReadFile(Join(folder, kFileName));
  }
  return std::nullopt;
}

std::optional<TrustRequests> Apply(const std::vector<std::string>& folders, Options& options) {
  const std::optional<Setting> file = FindFile(folders);
  if (!file) return std::nullopt;
  file->ReadFields(KeysFor(options));
  return file->requests();
}

std::vector<std::string> FoldersFor(const std::string& path) {
  if (FileName(path) == kFileName) return {Parent(path)};
  if (Exists(Join(path, kFileName))) return {path};
  return LoadDefinition(path).folders;
}

}  // namespace

Options WithSettingsFile(const std::vector<std::string>& folders, Options options) {
  if (folders.empty()) return options;
  RunGuarded([&] {
    const std::optional<TrustRequests> requests = Apply(folders, options);
    if (requests && !options.trust) RequireTrust(*requests);
  });
  return options;
}

void BlameSettingsFile(const std::vector<std::string>& folders, const std::string& name,
                       const std::string& text, std::string_view problem) {
  const std::optional<Setting> file = FindFile(folders);
  if (!file) return;
  for (const Setting& table : file->Fields()) {
    if (table.key() != "param") continue;
    for (const Setting& parameter : table.Fields()) {
      if (parameter.key() == name && parameter.Spelling() == text)
        throw parameter.Invalid(Format("param.{} does not suit this definition", name), std::string(problem));
    }
  }
}

std::string TrustSettingsFile(const std::string& path) {
  std::string report;
  RunGuarded([&] {
    Options unused;
    const std::optional<TrustRequests> requests = Apply(FoldersFor(path), unused);
    if (!requests) throw DefinitionFault(Format("There is no {} for '{}'.", kFileName, path));
    report = RecordTrust(*requests);
  });
  return PrintableLines(report);
}

}  // namespace pqflow
