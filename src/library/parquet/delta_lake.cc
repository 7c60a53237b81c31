#include "library/parquet/delta_lake.h"

#include "delta/log_files.h"
#include "delta/table_reader.h"
#include "library/files/folder_table.h"
#include "library/files/pins.h"
#include "value/binary.h"
#include "value/list.h"

namespace pqflow {
namespace {

constexpr std::string_view kLogFolder = "_delta_log";

// The folder of the table in whose log this file lies.
std::optional<Location> TableOfLogFile(const Value& content) {
  std::optional<Location> place =
      content.Is(Kind::kBinary) ? LocationOfFile(content.AsBinary()) : std::nullopt;
  if (!place) return std::nullopt;
  std::string& path = place->path;
  path.resize(path.rfind('/') + 1);
  if (!('/' + path).ends_with(Format("/{}/", kLogFolder))) return std::nullopt;
  path.resize(path.size() - kLogFolder.size() - 1);
  if (path.size() > 1) path.pop_back();
  return place;
}

// The listing may be of one level, or of every file below a folder, and may have been filtered.
std::optional<Location> FindTable(const Table& listing) {
  std::optional<Location> found;
  const Value rows = listing.Rows();
  for (const Lazy& item : rows.AsList()) {
    const Record& row = item.Force().AsRecord();
    const Lazy& content = *row.Find("Content");
    const Value& name = row.Get("Name");
    std::optional<Location> table;
    if (name.AsText().view() == kLogFolder && content.Force().Is(Kind::kTable)) {
      table = FindTable(content.Force().AsTable());
    } else if (name.AsText().view().ends_with(".json") || name.AsText().view().ends_with(".parquet")) {
      table = TableOfLogFile(content.Force());
    }
    if (found && table && found->path != table->path) {
      throw Error("DataSource.Error", Format("The listing holds more than one Delta table: '{}' and '{}'.",
                                             found->path, table->path))
          .WithHint("List the folder of one table.");
    }
    if (table) found = std::move(table);
  }
  return found;
}

Location TableIn(const Table& listing) {
  if (listing.names().Find("Content") < 0 || listing.names().Find("Name") < 0) {
    throw ExpressionError("A Delta table is read from the listing of its folder, and this table is not one.")
        .WithHint(
            "Pass the result of a function such as Folder.Contents, with its Content and Name columns.");
  }
  if (std::optional<Location> table = FindTable(listing)) return std::move(*table);
  const Value root = Option(listing.type().Metadata(), "FileSystemTable.RootPath");
  throw delta::NotATable(root.Is(Kind::kText) ? root.AsString() : "The folder");
}

}  // namespace

Value DeltaLakeTable(Context& context, Arguments arguments) {
  if (!arguments[1].IsNull()) {
    for (const std::string& option : arguments[1].AsRecord().names()->all()) {
      if (option != "Version")
        throw NotImplemented(Format("The {} option of DeltaLake.Table", option),
                             "The only option is Version.");
    }
  }
  const Value version = Option(arguments[1], "Version");
  const Location table = TableIn(arguments[0].AsTable());
  return version.IsNull() ? ReadPinnedDeltaTable(context, table)
                          : ReadDeltaTable(context, table, version.AsInt64());
}

Value DeltaLakeMetadata(Context& context, Arguments arguments) {
  const Table& table = arguments[0].AsTable();
  const Value log = DeltaLogOf(table);
  return log.IsNull() ? DeltaLogOf(*ReadDeltaTable(context, TableIn(table))) : log;
}

}  // namespace pqflow
