#include "delta/commit.h"

#include "delta/file_paths.h"
#include "delta/log_files.h"
#include "delta/transaction.h"
#include "storage/uuid.h"

namespace pqflow::delta {
namespace {

constexpr const char* kInputs = "pqflowInputs";

std::string SchemaString(const Schema& schema) {
  Json fields = Json::array();
  for (const Field& field : schema.fields) {
    Json metadata = Json::object();
    if (schema.mapped) {
      metadata["delta.columnMapping.id"] = field.id;
      metadata["delta.columnMapping.physicalName"] = field.physical_name;
    }
    fields.push_back({{"name", field.name},
                      {"type", TypeName(field.type.value())},
                      {"nullable", field.nullable},
                      {"metadata", std::move(metadata)}});
  }
  return Json{{"type", "struct"}, {"fields", std::move(fields)}}.dump();
}

// An existing table keeps its id, name and properties.
Json MetadataAction(const Snapshot& base, const Schema& schema, int64_t now) {
  Json action = base.exists() ? Json::parse(base.metadata) : Json{{"id", RandomUuid()}, {"createdTime", now}};
  action["format"] = {{"provider", "parquet"}, {"options", Json::object()}};
  action["schemaString"] = SchemaString(schema);
  action["partitionColumns"] = Json::array();
  for (const size_t column : schema.partition_columns)
    action["partitionColumns"].push_back(schema.fields[column].name);
  Json& configuration = action["configuration"] = base.configuration;
  if (schema.mapped) {
    if (!base.schema.mapped) configuration["delta.columnMapping.mode"] = "name";
    configuration["delta.columnMapping.maxColumnId"] =
        std::to_string(std::max(schema.max_column_id, base.schema.max_column_id));
  }
  return action;
}

Json AddAction(const NewFile& file, const Schema& schema, int64_t now) {
  Json values = Json::object();
  for (size_t i = 0; i < schema.partition_columns.size(); ++i) {
    const std::string& text = file.partition_values[i];
    values[schema.fields[schema.partition_columns[i]].physical_name] = text.empty() ? Json() : Json(text);
  }
  return {{"path", PercentEncode(file.name, "/=")},
          {"size", file.size},
          {"partitionValues", std::move(values)},
          {"dataChange", true},
          {"modificationTime", now},
          {"stats", file.statistics}};
}

Actions ActionsOf(const Snapshot& base, const Change& change) {
  Json info = {{"operation", "WRITE"},
               {"operationParameters", {{"mode", change.replace ? "Overwrite" : "Append"}}},
               {"query", change.query}};
  if (!change.inputs.empty()) info[kInputs] = change.inputs;
  Actions actions(std::move(info));
  const Protocol protocol = change.schema.mapped ? base.protocol.WithColumnMapping() : base.protocol;
  if (!base.exists() || protocol != base.protocol) actions.Add("protocol", ProtocolAction(protocol));
  if (!change.schema.SameLayout(base.schema))
    actions.Add("metaData", MetadataAction(base, change.schema, actions.now()));
  if (change.replace) {
    for (const LoggedFile& file : base.files) actions.Remove(file);
  }
  for (const NewFile& file : change.files) actions.Add("add", AddAction(file, change.schema, actions.now()));
  actions.AddLines(LoadedFileActions(base, change.loaded_files, change.replace, actions.now()));
  return actions;
}

}  // namespace

int64_t Commit(const Location& table, const Snapshot& base, const Change& change) {
  return Transact(table, [&](const Snapshot& latest) {
    if (latest.version < base.version) throw Conflict(table, "removed");
    CheckWritable(latest, table.path, change.replace);
    if (!latest.schema.SameLayout(base.schema) && !latest.schema.SameLayout(change.schema))
      throw Conflict(table, "changed the columns of");
    return ActionsOf(latest, change);
  });
}

std::vector<std::string> InputsOfLastCommit(const Location& table, const Snapshot& base) {
  std::vector<std::string> inputs;
  if (!base.exists()) return inputs;
  try {
    ReadActions(CommitFile(table, base.version), [&](const std::string& kind, const Json& action) {
      const Json* marks = kind == "commitInfo" ? Find(action, kInputs) : nullptr;
      if (marks == nullptr) return;
      for (const Json& mark : *marks) {
        if (mark.is_string()) inputs.push_back(mark);
      }
    });
  } catch (const Error&) {
    return {};  // Only its checkpoint is left.
  }
  return inputs;
}

}  // namespace pqflow::delta
