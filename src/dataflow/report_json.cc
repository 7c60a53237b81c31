// dataflow/report_json.cc: a run's report to and from JSON.
//
// Stored runs must open in every later release: add fields freely, but change none without a new version.
#include <cmath>

#include "dataflow/report.h"
#include "format/json/json_reader.h"
#include "format/json/json_writer.h"
#include "value/list.h"
#include "value/record.h"

namespace pqflow {
namespace {

constexpr int kFormatVersion = 1;

// Calls `field` with the name and the member of each, so that one list serves both directions.
template <class Part, class Visitor>
void VisitFields(Part& it, const Visitor& field) {
  using Plain = std::remove_const_t<Part>;
  if constexpr (std::is_same_v<Plain, RunReport>) {
    field("id", it.id);
    field("dataflow", it.dataflow);
    field("definition_hash", it.definition_hash);
    field("status", it.status);
    field("started_at", it.started_at);
    field("ended_at", it.ended_at);
    field("duration_seconds", it.duration_seconds);
    field("threads", it.threads);
    field("partitioned", it.partitioned);
    field("modern", it.modern);
    field("fast_copy", it.fast_copy);
    field("error", it.error);
    field("queries", it.queries);
  } else if constexpr (std::is_same_v<Plain, QueryReport>) {
    field("name", it.name);
    field("status", it.status);
    field("start_seconds", it.start_seconds);
    field("duration_seconds", it.duration_seconds);
    field("uses", it.uses);
    field("engine", it.engine);
    field("why", it.why);
    field("partitions", it.partitions);
    field("partition_key", it.partition_key);
    field("rows_read", it.rows_read);
    field("bytes_read", it.bytes_read);
    field("rows_written", it.rows_written);
    field("files_written", it.files_written);
    field("bytes_written", it.bytes_written);
    field("destination", it.destination);
    field("update_method", it.update_method);
    field("version", it.version);
    field("new_files", it.new_files);
    field("files_loaded_before", it.files_loaded_before);
    field("accepted_losses", it.accepted_losses);
    field("notes", it.notes);
    field("error", it.error);
    field("fault", it.fault);
    field("slowest_steps", it.slowest_steps);
    field("slowest_files", it.slowest_files);
    field("timeline", it.timeline);
  } else if constexpr (std::is_same_v<Plain, CountedLoss>) {
    field("rule", it.rule);
    field("count", it.count);
    field("first", it.first);
    field("files", it.files);
  } else if constexpr (std::is_same_v<Plain, FaultPlace>) {
    field("query", it.query);
    field("step", it.step);
    field("position", it.position);
    field("file", it.file);
    field("line", it.line);
    field("column", it.column);
  } else if constexpr (std::is_same_v<Plain, StepTime>) {
    field("query", it.query);
    field("step", it.step);
    field("position", it.position);
    field("seconds", it.seconds);
  } else if constexpr (std::is_same_v<Plain, FileTime>) {
    field("path", it.path);
    field("rows", it.rows);
    field("seconds", it.seconds);
  } else {
    field("start_seconds", it.start_seconds);
    field("duration_seconds", it.duration_seconds);
    field("thread", it.thread);
    field("rows", it.rows);
    field("file", it.file);
  }
}

template <class T>
Value ToValue(const T& item) {
  if constexpr (std::is_same_v<T, std::string>) {
    return item.empty() ? Value() : Value(item);
  } else if constexpr (std::is_same_v<T, RunStatus>) {
    return StatusName(item);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::round(item * 1e4) / 1e4;
  } else if constexpr (std::is_integral_v<T>) {
    return item;
  } else if constexpr (requires { item.has_value(); }) {
    return item ? ToValue(*item) : Value();
  } else if constexpr (requires { item.begin(); }) {
    std::vector<Lazy> items;
    items.reserve(item.size());
    for (const auto& each : item) items.emplace_back(ToValue(each));
    return MakeList(std::move(items));
  } else {
    std::vector<std::pair<std::string, Lazy>> fields;
    VisitFields(item,
                [&](const char* name, const auto& member) { fields.emplace_back(name, ToValue(member)); });
    return MakeRecord(std::move(fields));
  }
}

RunStatus StatusNamed(std::string_view name) {
  for (auto index = 0; index <= static_cast<int>(RunStatus::kKilled); ++index) {
    if (StatusName(static_cast<RunStatus>(index)) == name) return static_cast<RunStatus>(index);
  }
  throw DataFormatError(Format("'{}' is not a status.", name));
}

// What is null or missing keeps its default.
template <class T>
void Fill(T& item, const Value& value) {
  if (value.IsNull()) return;
  if constexpr (std::is_same_v<T, std::string>) {
    item = value.AsString();
  } else if constexpr (std::is_same_v<T, RunStatus>) {
    item = StatusNamed(value.AsString());
  } else if constexpr (std::is_same_v<T, double>) {
    item = value.AsNumber();
  } else if constexpr (std::is_same_v<T, bool>) {
    item = value.AsLogical();
  } else if constexpr (std::is_integral_v<T>) {
    item = value.AsInt64();
  } else if constexpr (requires { item.has_value(); }) {
    Fill(item.emplace(), value);
  } else if constexpr (requires { item.begin(); }) {
    for (const Value& each : value.AsList().Values()) Fill(item.emplace_back(), each);
  } else {
    VisitFields(item, [&](const char* name, auto& member) { Fill(member, Option(value, name)); });
  }
}

}  // namespace

std::string ReportAsJson(const RunReport& report) {
  std::string json;
  RunGuarded([&] {
    // From the duration as it is stored, so that a report that is read back gives the same figure.
    RunReport stored;
    stored.threads = report.threads;
    stored.duration_seconds = ToValue(report.duration_seconds).AsNumber();
    const Value derived = MakeRecord(
        {{"format_version", kFormatVersion}, {"estimated_cu_seconds", ToValue(stored.EstimatedCuSeconds())}});
    AppendJson(json, MergeRecords(derived.AsRecord(), ToValue(report).AsRecord()), [](const Error&) {});
  });
  return json + '\n';
}

RunReport ReportFromJson(std::string_view json) {
  const Value record = ReadJson(json);
  if (record.AsRecord().Get("format_version").AsNumber() > kFormatVersion) {
    throw DataFormatError("A later release of pqflow wrote it.");
  }
  RunReport report;
  Fill(report, record);
  return report;
}

}  // namespace pqflow
