#include "dataflow/table_commands.h"

#include <absl/time/time.h>

#include "dataflow/display.h"
#include "dataflow/failure.h"
#include "dataflow/local_host.h"
#include "dataflow/settings_file.h"
#include "delta/upkeep.h"
#include "format/json/json_writer.h"
#include "value/list.h"
#include "value/record.h"

namespace pqflow {
namespace {

std::string JsonLine(const Value& value) {
  std::string json;
  AppendJson(json, value, [](const Error&) {});
  return json + '\n';
}

std::string UtcText(int64_t milliseconds) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(milliseconds), absl::UTCTimeZone());
}

Value HistoryRecord(const delta::HistoryEntry& entry) {
  return MakeRecord({{"version", entry.version},
                     {"time", UtcText(entry.time)},
                     {"operation", entry.operation},
                     {"detail", entry.detail},
                     {"rows_added", entry.rows_added ? Value(*entry.rows_added) : Value()},
                     {"files_added", entry.files_added},
                     {"files_removed", entry.files_removed},
                     {"engine", entry.engine},
                     {"query", entry.query}});
}

std::string History(const Location& table, const TableCommand& command) {
  constexpr const char* kRow = "{:>7}  {:20}  {:24}  {:>13}  {:>11}  {}\n";
  std::string text = Format(kRow, "version", "time", "operation", "rows added", "files", "by");
  std::vector<Lazy> records;
  for (const delta::HistoryEntry& entry : delta::ReadHistory(table)) {
    records.emplace_back(HistoryRecord(entry));
    text += Format(kRow, entry.version, UtcText(entry.time), Printable(entry.operation + ' ' + entry.detail),
                   entry.rows_added ? Grouped(*entry.rows_added) : "",
                   Format("+{} -{}", entry.files_added, entry.files_removed),
                   Printable(entry.query.empty() ? entry.engine : entry.engine + ", " + entry.query));
  }
  return command.json ? JsonLine(MakeList(std::move(records))) : text;
}

std::string Restore(const Location& table, const TableCommand& command) {
  const int64_t version = delta::Restore(table, command.version);
  if (command.json) return JsonLine(MakeRecord({{"version", version}, {"restored", command.version}}));
  return Format("{} is at version {}, with the rows of version {}.\n", Printable(table.path), version,
                command.version);
}

std::string Vacuum(const Location& table, const TableCommand& command) {
  constexpr double kMillisecondsPerDay = 86'400'000;
  std::optional<int64_t> keep;
  if (command.keep_days) keep = static_cast<int64_t>(*command.keep_days * kMillisecondsPerDay);
  std::vector<std::string> names;
  std::string text;
  int64_t bytes = 0;
  for (const delta::UnusedFile& file : delta::FindUnusedFiles(table, keep)) {
    if (command.deletes) table.store->Remove(table.Child(file.name).path);
    names.push_back(file.name);
    text += Printable(file.name) + '\n';
    bytes += file.size;
  }
  if (command.json)
    return JsonLine(
        MakeRecord({{"deleted", command.deletes}, {"bytes", bytes}, {"files", ListOfTexts(names)}}));
  if (names.empty()) return "There is nothing to delete.\n";
  const std::string amount = Format("{}, {}", Counted(std::ssize(names), "file"), ByteSize(bytes));
  return text + (command.deletes ? Format("Deleted {}.\n", amount)
                                 : Format("No longer needed: {}. Add --delete to delete.\n", amount));
}

}  // namespace

std::string RunTableCommand(const TableCommand& command, const Options& given) {
  const bool is_remote = command.path.contains("://");
  const Options options = is_remote ? WithSettingsFile({"."}, given) : given;
  std::string text;
  RunGuarded([&] {
    const auto run = command.verb == TableVerb::kHistory   ? History
                     : command.verb == TableVerb::kRestore ? Restore
                                                           : Vacuum;
    const LocalHost host(options, options.cancelled, /*reader=*/nullptr);
    text = run(host.Locate(command.path), command);
  });
  return text;
}

}  // namespace pqflow
