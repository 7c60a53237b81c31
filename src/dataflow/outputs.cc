#include "dataflow/outputs.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "library/files/place.h"
#include "library/host.h"
#include "library/lakehouse/lakehouse.h"
#include "table/operators.h"
#include "value/function.h"
#include "value/list.h"
#include "value/literal.h"

namespace pqflow {
namespace {

// Attributes are literals, so the readers of this file can say just which one is wrong.
Value Field(const Value& record, std::string_view name, Kind kind) {
  if (!record.IsNull() && !record.Is(Kind::kRecord)) {
    throw DefinitionFault(
        Format("An attribute holds {} where a record with {} belongs.", Brief(record), name));
  }
  Value value = Option(record, name);
  if (!value.IsNull() && !value.Is(kind)) {
    throw DefinitionFault(
        Format("The attribute field {} is {}, and must be of type {}.", name, Brief(value), KindName(kind)));
  }
  return value;
}

Value Part(const Value& record, std::string_view name) { return Field(record, name, Kind::kRecord); }

std::string Text(const Value& record, std::string_view name, std::string_view otherwise = {}) {
  const Value value = Field(record, name, Kind::kText);
  return value.IsNull() ? std::string(otherwise) : value.AsString();
}

bool Flag(const Value& record, std::string_view name, bool otherwise = false) {
  const Value value = Field(record, name, Kind::kLogical);
  return value.IsNull() ? otherwise : value.AsLogical();
}

std::vector<Value> Items(const Value& record, std::string_view name) {
  const Value value = Field(record, name, Kind::kList);
  return value.IsNull() ? std::vector<Value>() : value.AsList().Values();
}

// A destination as its attribute states it, with nothing evaluated.
struct Declared {
  Value reference;      // Kind, QueryName and IsNewTarget.
  Value settings;       // UpdateMethod, and for a query's own destination the rest.
  Value type_settings;  // Kind, and for a file TransformationQueryName.
  bool is_default = false;
};

Declared DefaultDestination(const Session& session) {
  const Value settings = Part(session.attributes(), "DefaultOutputDestinationSettings");
  return {Part(settings, "DestinationDefinition"), settings, Part(settings, "DestinationTypeSettings"), true};
}

std::vector<Declared> DeclaredDestinations(const Session& session, const Query& query) {
  std::vector<Declared> all;
  for (const Value& entry : Items(query.attributes, "DataDestinations")) {
    const Value settings = Part(entry, "Settings");
    all.push_back({Part(entry, "Definition"), settings, Part(settings, "TypeSettings")});
  }
  if (all.empty() && Flag(query.attributes, "BindToDefaultDestination")) {
    Declared shared = DefaultDestination(session);
    // The mark stays on queries after the default destination is removed.
    if (!shared.settings.IsNull()) all.push_back(std::move(shared));
  }
  return all;
}

// The queries that only describe a destination.
std::set<std::string> DestinationQueries(const Session& session) {
  std::set<std::string> names;
  const auto add = [&](const Declared& declared) {
    names.insert(Text(declared.reference, "QueryName"));
    names.insert(Text(declared.type_settings, "TransformationQueryName"));
  };
  add(DefaultDestination(session));
  for (const Query& query : session.queries()) {
    for (const Declared& declared : DeclaredDestinations(session, query)) add(declared);
  }
  return names;
}

std::string WriteLocallyHint(const Query& query) {
  return Format("To write a Delta table on this machine instead, pass --query '{}' --to FOLDER.", query.name);
}

UpdateMethod MethodOf(const Declared& declared, std::string_view otherwise = "Replace") {
  const std::string kind = Text(Part(declared.settings, "UpdateMethod"), "Kind", otherwise);
  if (kind != "Replace" && kind != "Append") throw NotImplemented(Format("The update method '{}'", kind));
  return kind == "Append" ? UpdateMethod::kAppend : UpdateMethod::kReplace;
}

// The value of a query that describes the destination of `query`.
Value Described(Session& session, const Query& query, const std::string& name) {
  const Query* target = session.ForDestinations().Find(name);
  if (target == nullptr) {
    throw DefinitionFault(
        Format("The destination of '{}' is the query '{}', which is not in the dataflow.", query.name, name),
        WriteLocallyHint(query));
  }
  try {
    return target->value.Force();
  } catch (Fault& fault) {
    fault.error = fault.error.WithHint(
        Format("{}{}{}", fault.error->hint, fault.error->hint.empty() ? "" : "\n", WriteLocallyHint(query)));
    throw;
  }
}

FileSettings SettingsOfFile(Session& session, const Query& query, const Declared& declared,
                            const Location& file) {
  const FileFormat by_name = FormatOfPath(file.path).value_or(FileFormat::kCsv);
  const std::string name = Text(declared.type_settings, "TransformationQueryName");
  if (name.empty()) return {by_name};
  const Value transform = Described(session, query, name);
  if (!transform.Is(Kind::kFunction)) return CsvFileSettings(transform);
  try {
    // The reader of another format only finds the probe empty.
    Attempt([&] { return transform.AsFunction()(FormatProbe(), MakeList({})); });
  } catch (const CsvReading& reading) {
    return CsvFileSettings(reading.options);
  }
  if (by_name != FileFormat::kCsv) return {by_name};
  throw NotImplemented(Format("The file format that the query '{}' describes", name),
                       "End the file's name in .parquet, .json or .xlsx, or pass such a name to --to.");
}

// A dataflow may come from anyone, so it writes on this machine only where the user has pointed.
void CheckMayWrite(const Session& session, const Query& query, const Location& file) {
  if (file.store != &LocalStore()) return;
  const auto is_in = [&](const std::filesystem::path& folder) {
    const std::filesystem::path below =
        std::filesystem::absolute(file.path).lexically_normal().lexically_relative(
            std::filesystem::absolute(folder).lexically_normal());
    return !below.empty() && *below.begin() != ".." && *below.begin() != ".pqflow";
  };
  const std::vector<PathMap>& maps = session.options().maps;
  if (is_in(session.options().workspace) ||
      std::any_of(maps.begin(), maps.end(), [&](const PathMap& map) { return is_in(map.to); })) {
    return;
  }
  throw DefinitionFault(
      Format("The destination of '{}' is '{}', which is outside the workspace and every --map.", query.name,
             file.path),
      "To allow it, name its folder in a --map, or pass the file to --to.");
}

// `child` is the table or file to take from the container that a default destination gives.
Place Follow(Session& session, const Query& query, const Declared& declared, bool is_file,
             const std::string& child) {
  const std::string name = Text(declared.reference, "QueryName");
  Value item = Described(session, query, name);
  if (declared.is_default && item.Is(Kind::kTable) && AsPlan(item)->navigate) {
    const Value key = MakeRecord({{"Name", child}, {"ItemKind", "Table"}});
    const std::optional<Value> row = item.AsTable().FindRow(key.AsRecord());
    item = row ? Option(*row, is_file ? "Content" : "Data") : Value();
  }
  const std::optional<Place> place = PlaceOf(item);
  if (!place || is_file != (place->kind == PlaceKind::kFile)) {
    throw NotImplemented(
        Format("A destination other than {}, as in the query '{}',",
               is_file ? "a file in a folder" : "a Lakehouse, Warehouse or database table", name),
        WriteLocallyHint(query));
  }
  if (is_file) CheckMayWrite(session, query, place->location);
  return *place;
}

Destination Resolve(Session& session, const Query& query, const Declared& declared) {
  const auto expect = [&](const Value& record, std::string_view usual, std::string_view other = {}) {
    std::string kind = Text(record, "Kind", usual);
    if (kind != usual && kind != other) {
      throw NotImplemented(Format("A destination of the kind '{}'", kind), WriteLocallyHint(query));
    }
    return kind;
  };
  expect(declared.reference, "Reference");
  const bool is_file = expect(declared.type_settings, "Table", "File") == "File";
  const bool manual = expect(declared.settings, "Automatic", "Manual") == "Manual";

  const Place place =
      Follow(session, query, declared, is_file, AsFolderName(query.name) + (is_file ? ".csv" : ""));
  const bool warehouse_default = declared.is_default && place.kind == PlaceKind::kWarehouseTable;
  Destination destination{
      .write = {
          .destination = place.location,
          .method = MethodOf(declared, warehouse_default ? "Append" : "Replace"),
          .fixed_schema = warehouse_default || (manual && !Flag(declared.settings, "DynamicSchema")),
          .may_create =
              Flag(declared.settings, "AllowCreation", Flag(declared.reference, "IsNewTarget", !manual)),
          .query = query.name,
      }};
  destination.database = place.database;
  if (is_file) destination.file = SettingsOfFile(session, query, declared, place.location);
  for (const Value& mapping : Items(Part(declared.settings, "ColumnSettings"), "Mappings")) {
    if (!destination.mappings) destination.mappings.emplace();
    destination.write.may_omit_columns = true;
    destination.mappings->emplace_back(Text(mapping, "SourceColumnName"),
                                       Text(mapping, "DestinationColumnName"));
  }
  return destination;
}

}  // namespace

std::vector<const Query*> CandidateOutputs(const Session& session) {
  if (session.selected() != nullptr) return {session.selected()};
  const std::vector<Query>& queries = session.queries();
  const auto has_destination = [&](const Query& query) {
    return !DeclaredDestinations(session, query).empty();
  };
  // Without metadata nothing says what is staged, so a file that names destinations gets only those.
  const bool stages =
      session.definition().has_metadata || std::none_of(queries.begin(), queries.end(), has_destination);
  const std::set<std::string> plumbing = DestinationQueries(session);

  std::vector<const Query*> outputs;
  for (const Query& query : queries) {
    const bool staged = stages && query.shared && !plumbing.contains(query.name) && IsStaged(session, query);
    if (staged || has_destination(query)) outputs.push_back(&query);
  }
  return outputs;
}

bool IsStaged(const Session& session, const Query& query) {
  return !session.definition().unstaged_queries.contains(query.name);
}

bool HasNothingToWrite(const Session& session, const Query& candidate) {
  if (!session.is_section() || session.selected() != nullptr ||
      !DeclaredDestinations(session, candidate).empty()) {
    return false;
  }
  const Lazy& outcome = candidate.value.Settle();
  return outcome.is_value() && !outcome.value().Is(Kind::kTable);
}

const Query& OnlyOutput(const Session& session) {
  if (session.queries().size() == 1) return session.queries()[0];
  std::vector<const Query*> outputs = CandidateOutputs(session);
  if (outputs.size() > 1) {
    std::erase_if(outputs, [&](const Query* query) { return HasNothingToWrite(session, *query); });
  }
  if (outputs.size() == 1) return *outputs[0];
  if (session.queries().empty()) throw DefinitionFault("The section holds no queries.");

  std::string names;
  for (const Query& query : session.queries()) names += "\n  " + query.name;
  throw UsageError("Choose one of the queries with --query NAME:" + names);
}

PlanRef Destination::MapColumns(const PlanRef& table) const {
  if (!mappings) return table;
  std::vector<OutputColumn> columns;
  for (const auto& [source, name] : *mappings) {
    const int column = table->names().Find(source);
    if (column < 0) {
      throw DefinitionFault(
          Format("The destination of '{}' maps the column '{}', which the query does not have.", write.query,
                 source),
          "Bring the column back, or change Mappings in the query's DataDestinations attribute.");
    }
    columns.push_back({.name = name, .type = table->schema().types[column], .reads = {column}});
  }
  return Project(table, "Map to the destination's columns", std::move(columns));
}

namespace {

// A file if its name says so, and otherwise a Delta table.
Destination DestinationAt(const Location& place, const std::string& query) {
  Destination destination{.write = {.destination = place, .query = query}};
  if (const std::optional<FileFormat> format = FormatOfPath(place.path))
    destination.file = FileSettings{*format};
  return destination;
}

// In a Fabric notebook, a run that is not told to write to OneLake is a trial.
void CheckSuitsTrial(const Options& options, const Destination& destination) {
  if (options.source_workspace.empty() || !options.remote_workspace.empty()) return;
  const Location& place = destination.write.destination;
  if (!destination.database && !Overlap(place, {.path = "/lakehouse"})) return;
  throw DefinitionFault(
      Format("This run is a trial, and does not write to '{}'.", place.path),
      R"(To write there, pass workspace="onelake". To try the query, pass a folder as `to`.)");
}

std::vector<Destination> FindDestinations(Session& session, const Query& query,
                                          const std::optional<std::string>& instead) {
  if (!Option(query.attributes, "IncrementalRefreshSettings").IsNull()) {
    throw NotImplemented(Format("Incremental refresh, which the query '{}' asks for,", query.name),
                         "Remove its IncrementalRefreshSettings attribute to load every row on each run.");
  }
  const std::vector<Declared> declared = DeclaredDestinations(session, query);
  if (instead) {
    Destination destination = DestinationAt(session.context().host->Locate(*instead), query.name);
    if (!declared.empty()) destination.write.method = MethodOf(declared[0]);
    return {destination};
  }
  if (declared.empty()) {
    const Location dataflow =
        session.context().host->Workspace().Child(AsFolderName(session.definition().name));
    return {{.write = {.destination = dataflow.Child("Tables").Child(AsFolderName(query.name)),
                       .query = query.name},
             .is_implicit = true}};
  }
  std::vector<Destination> destinations;
  destinations.reserve(declared.size());
  for (const Declared& each : declared) destinations.push_back(Resolve(session, query, each));
  return destinations;
}

}  // namespace

std::vector<Destination> DestinationsOf(Session& session, const Query& query,
                                        const std::optional<std::string>& instead) {
  std::vector<Destination> destinations = FindDestinations(session, query, instead);
  for (Destination& destination : destinations) {
    CheckSuitsTrial(session.options(), destination);
    destination.write.fast_copy = session.fast_copy();
    destination.write.partition_columns = session.options().partition_by;
  }
  return destinations;
}

Destination RejectsOf(Session& session, const Destination& destination, const std::string& path,
                      const std::string& table) {
  const WriteRequest& main = destination.write;
  const Location place = session.context().host->Locate(path);
  Destination rejects = DestinationAt(table.empty() ? place : place.Child(AsFolderName(table)), main.query);
  CheckSuitsTrial(session.options(), rejects);
  rejects.write.method = main.method;
  rejects.write.holds_rejects = true;
  return rejects;
}

}  // namespace pqflow
