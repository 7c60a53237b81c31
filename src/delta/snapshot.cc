#include "delta/snapshot.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <charconv>

#include "delta/file_paths.h"
#include "delta/log_files.h"
#include "delta/log_json.h"
#include "format/parquet/file_reader.h"
#include "value/binary.h"
#include "value/list.h"

namespace pqflow::delta {
namespace {

// A checkpoint's cell as the commit would have spelt it. What no action needs, such as dates, is null, and
// null fields are left out unless they are partition values.
Json JsonOf(const Value& value, bool keep_nulls = false) {
  CheckStack();
  Json json;
  if (value.Is(Kind::kLogical)) json = value.AsLogical();
  if (value.Is(Kind::kNumber) && value.number_form() == NumberForm::kInteger) json = value.integer();
  if (value.Is(Kind::kText)) json = value.AsString();
  if (value.Is(Kind::kList)) {
    json = Json::array();
    for (const Lazy& item : value.AsList()) json.push_back(JsonOf(item.value()));
  }
  if (value.Is(Kind::kRecord)) {
    json = Json::object();
    const Record& record = value.AsRecord();
    for (size_t i = 0; i < record.size(); ++i) {
      const std::string& name = record.name(i);
      if (!record.field(i).is_value() || name == "stats_parsed" || name == "partitionValues_parsed") continue;
      Json field = JsonOf(record.field(i).value(), name == "partitionValues");
      if (keep_nulls || !field.is_null()) json[name] = std::move(field);
    }
  }
  return json;
}

void AddFieldProperties(const Json& schema, std::set<std::string>& keys) {
  if (!schema.is_structured()) return;
  if (const Json* metadata = Find(schema, "metadata")) {
    for (const auto& property : metadata->items()) keys.insert(property.key());
  }
  for (const Json& part : schema) AddFieldProperties(part, keys);
}

Field ParseField(const Json& json, bool mapped);

// Fills in the type of `field`.
Field WithType(Field field, const Json& type, bool mapped) {
  const std::string name = type.is_string() ? type : type.at("type");
  field.type = ParseTypeName(name);
  if (field.type) return field;
  if (name == "udt") return WithType(std::move(field), type.at("sqlType"), mapped);
  field.other_type = name;
  if (name == "struct") {
    for (const Json& part : type.at("fields")) field.parts.push_back(ParseField(part, mapped));
  }
  if (name == "array") field.parts = {WithType({.name = "element"}, type.at("elementType"), mapped)};
  if (name == "map") {
    field.parts = {WithType({.name = "key"}, type.at("keyType"), mapped),
                   WithType({.name = "value"}, type.at("valueType"), mapped)};
  }
  return field;
}

Field ParseField(const Json& json, bool mapped) {
  Field field{.name = json.at("name"), .nullable = json.at("nullable")};
  field.physical_name = field.name;
  if (mapped) {
    field.physical_name = json.at("metadata").at("delta.columnMapping.physicalName");
    field.id = SmallNumber(json.at("metadata").at("delta.columnMapping.id"));
  }
  return WithType(std::move(field), json.at("type"), mapped);
}

class Replay {
 public:
  Replay(const Location& table, const LogSegment& segment) : table_(table) {
    for (const std::string& part : segment.checkpoint) Read(LogFolder(table).Child(part));
    ReadSidecars();
    for (int64_t version = segment.first_commit; version <= segment.version; ++version) {
      Read(CommitFile(table, version));
    }
    snapshot_.version = segment.version;
  }

  const Protocol& protocol() const { return snapshot_.protocol; }

  Snapshot Finish() {
    if (!has_protocol_ || metadata_.is_null()) throw DamagedLog(table_, "it has no protocol or no metadata");
    try {
      ParseMetadata();
    } catch (const Json::exception& error) {
      throw DamagedLog(table_, Format("its metadata is not valid ({})", error.what()));
    } catch (const Error& error) {
      throw DamagedLog(table_, Format("its metadata is not valid ({})", error->message.AsString()));
    }
    for (auto& [key, file] : files_) snapshot_.files.push_back(std::move(file));
    std::stable_sort(snapshot_.files.begin(), snapshot_.files.end(),
                     [](const LoggedFile& left, const LoggedFile& right) { return left.time < right.time; });
    for (auto& [key, file] : tombstones_) snapshot_.tombstones.push_back(std::move(file));
    return std::move(snapshot_);
  }

 private:
  void Read(const Location& file) {
    try {
      if (file.path.ends_with(".json")) {
        ReadActions(file, [this](const std::string& kind, const Json& action) { Apply(kind, action); });
      } else {
        ReadCheckpoint(ParquetFile(MakeBinary(file.ReadAll())));
      }
    } catch (const Json::exception& error) {
      throw DamagedLog(table_, Format("'{}' is not valid ({})", file.path, error.what()));
    } catch (const Error& error) {
      throw DamagedLog(table_,
                       Format("'{}' is missing or not valid ({})", file.path, error->message.AsString()));
    }
  }

  // Those that the checkpoint names.
  void ReadSidecars() {
    for (const std::string& path : std::exchange(sidecars_, {})) {
      Read(LogFolder(table_).Child("_sidecars").Child(path.substr(path.rfind('/') + 1)));
    }
  }

  void ReadCheckpoint(const ParquetFile& file) {
    const Names& names = *file.type().AsType().names;
    ColumnMask wanted;
    for (const std::string& name : names.all()) {
      wanted.push_back(name != "checkpointMetadata" && name != "commitInfo");
    }
    const Pieces pieces = file.Scan(wanted, EngineSettings().batch_rows);
    while (const Reader reader = pieces()) {
      while (const std::optional<Batch> batch = reader()) {
        for (size_t column = 0; column < names.size(); ++column) {
          for (size_t row = 0; wanted[column] && row < batch->rows; ++row) {
            Apply(names[column], JsonOf(batch->columns[column].At(row).Force()));
          }
        }
      }
    }
  }

  void Apply(const std::string& kind, const Json& action) {
    if (action.is_null()) return;
    if (kind == "add" || kind == "remove") ApplyToFile(kind == "add", action);
    if (kind == "metaData") metadata_ = action;
    if (kind == "sidecar") sidecars_.push_back(DecodePath(action.at("path").get<std::string>()));
    if (kind == "txn") snapshot_.transactions[action.at("appId")] = Dump(action);
    if (kind == "domainMetadata") {
      snapshot_.domains[action.at("domain")] = Dump(action);
      if (Optional<bool>(action, "removed")) snapshot_.domains.erase(action.at("domain").get<std::string>());
    }
    if (kind == "protocol") {
      has_protocol_ = true;
      snapshot_.protocol = {SmallNumber(action.at("minReaderVersion")),
                            SmallNumber(action.at("minWriterVersion")),
                            Optional<std::set<std::string>>(action, "readerFeatures"),
                            Optional<std::set<std::string>>(action, "writerFeatures")};
    }
  }

  void ApplyToFile(bool added, const Json& action) {
    LoggedFile file = ParseFile(action, added ? "modificationTime" : "deletionTimestamp");
    std::string key = file.Key();
    (added ? tombstones_ : files_).erase(key);
    (added ? files_ : tombstones_)[std::move(key)] = std::move(file);
  }

  void ParseMetadata() {
    snapshot_.metadata = Dump(metadata_);
    const Json configuration = Optional<Json>(metadata_, "configuration");
    for (const auto& entry : configuration.items()) {
      if (entry.value().is_string()) snapshot_.configuration[entry.key()] = entry.value();
    }
    Schema& schema = snapshot_.schema;
    const auto mode = Optional<std::string>(configuration, "delta.columnMapping.mode");
    schema.mapped = (mode == "name" || mode == "id") && snapshot_.protocol.SupportsColumnMapping();
    schema.by_id = schema.mapped && mode == "id";
    const auto max_id = Optional<std::string>(configuration, "delta.columnMapping.maxColumnId");
    std::from_chars(max_id.data(), max_id.data() + max_id.size(), schema.max_column_id);
    const Json columns = Parse(metadata_.at("schemaString").get<std::string>());
    for (const Json& field : columns.at("fields")) {
      schema.fields.push_back(ParseField(field, schema.mapped));
      schema.max_column_id = std::max(schema.max_column_id, schema.fields.back().id);
    }
    for (const std::string& name : Optional<std::vector<std::string>>(metadata_, "partitionColumns")) {
      const std::optional<size_t> column = schema.Find(name);
      if (!column) throw DamagedLog(table_, Format("its partition column '{}' is not in its schema", name));
      schema.partition_columns.push_back(*column);
    }
    AddFieldProperties(columns, snapshot_.field_properties);
  }

  const Location& table_;
  Snapshot snapshot_;
  bool has_protocol_ = false;
  Json metadata_;
  std::map<std::string, LoggedFile> files_, tombstones_;
  std::vector<std::string> sidecars_;
};

}  // namespace

LoggedFile ParseFile(const Json& action, const char* time_field) {
  LoggedFile file{.path = action.at("path"),
                  .size = Optional<int64_t>(action, "size"),
                  .time = Optional<int64_t>(action, time_field),
                  .action = Dump(action)};
  if (const Json* values = Find(action, "partitionValues")) {
    for (const auto& entry : values->items()) {
      file.partition_values[entry.key()] = entry.value().is_null() ? "" : entry.value().get<std::string>();
    }
  }
  if (const Json* vector = Find(action, "deletionVector")) {
    file.deletion_vector = {vector->at("storageType"), vector->at("pathOrInlineDv"),
                            Optional<int64_t>(*vector, "offset"), Optional<int64_t>(*vector, "sizeInBytes"),
                            Optional<int64_t>(*vector, "cardinality")};
  }
  return file;
}

std::string Snapshot::Property(const std::string& name) const {
  const auto found = configuration.find(name);
  return found == configuration.end() ? "" : found->second;
}

// The property reads "interval 2 weeks 3 days". What we cannot make out of it keeps files for ever.
int64_t Snapshot::RetentionMilliseconds() const {
  constexpr double kDay = 86'400'000;
  constexpr double kForEver = 365'000 * kDay;
  const std::map<std::string_view, double> units = {
      {"week", 7 * kDay}, {"day", kDay},      {"hour", kDay / 24},  {"minute", 60'000},
      {"second", 1000},   {"millisecond", 1}, {"microsecond", 1e-3}};
  const std::string text = absl::AsciiStrToLower(Property("delta.deletedFileRetentionDuration"));
  const std::vector<std::string_view> words =
      absl::StrSplit(absl::StripPrefix(text, "interval"), ' ', absl::SkipEmpty());
  double total = words.size() % 2 == 0 ? 0 : kForEver;
  for (size_t at = 0; at + 1 < words.size(); at += 2) {
    const auto unit = units.find(absl::StripSuffix(words[at + 1], "s"));
    uint32_t count = 0;
    total += unit != units.end() && absl::SimpleAtoi(words[at], &count) ? count * unit->second : kForEver;
  }
  return static_cast<int64_t>(std::clamp(total, 7 * kDay, kForEver));
}

int64_t NowInMilliseconds() { return absl::ToUnixMillis(absl::Now()); }

std::string LoggedFile::Key() const {
  std::string key = DecodePath(path);
  if (const auto& vector = deletion_vector)
    key += Format("\n{}{}@{}", vector->storage, vector->text, vector->offset);
  return key;
}

Snapshot ReadSnapshot(const Location& table) {
  const LogSegment segment = ListLog(table);
  return segment.version < 0 ? Snapshot() : Replay(table, segment).Finish();
}

Snapshot ReadExistingSnapshot(const Location& table, std::optional<int64_t> version) {
  LogSegment segment = ListLog(table);
  if (segment.version < 0) throw NotATable(table.path);
  if (version) {
    const int64_t latest = segment.version;
    segment = ListLog(table, *version);
    const bool has_start = !segment.checkpoint.empty() || table.store->Stat(CommitFile(table, 0).path);
    if (*version < 0 || segment.version != *version || !has_start) {
      throw Error("DataSource.NotFound",
                  Format("The log of the Delta table '{}' does not hold version {}. Its latest is {}.",
                         table.path, *version, latest))
          .WithHint("`pqflow table history` lists the versions.");
    }
  }
  Replay replay(table, segment);
  CheckReadable(replay.protocol(), table.path);
  return replay.Finish();
}

}  // namespace pqflow::delta
