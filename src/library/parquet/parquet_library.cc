// library/parquet/parquet_library.cc: Parquet.Document, and the functions that read Delta tables.
#include "format/parquet/file_reader.h"
#include "library/namespaces.h"
#include "library/parquet/delta_lake.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

// Power Query's other options only tune how it reads.
void CheckOptions(const Value& options) {
  if (!Option(options, "TypeMapping").IsNull()) {
    throw NotImplemented("The TypeMapping option of Parquet.Document",
                         "Leave it out, and change the columns' types with Table.TransformColumnTypes.");
  }
}

Value ParquetDocument(Context& context, Arguments arguments) {
  CheckOptions(arguments[1]);
  const ParquetFile file(arguments[0]);
  const auto scan = [file, batch_rows = context.settings.batch_rows](const ScanRequest& request,
                                                                     const BoundsTest& test = nullptr) {
    return file.Scan(request.columns, batch_rows, test);
  };
  const auto files = [file](const ColumnMask& /*wanted*/) {
    FileRows rows{file.binary()};
    for (const ParquetNode& node : file.nodes())
      rows.columns.push_back({static_cast<int>(rows.columns.size()), node.type});
    return std::vector{std::move(rows)};
  };
  return WithStoredRows(
      MakePlan(context, "Read Parquet", file.type(), {}, DescribedScanner{FilePieces{file.binary()}, scan}),
      {scan, files});
}

}  // namespace

void AddParquetLibrary(Library& library) {
  library.Function({"Parquet.Document(binary as binary, optional options as nullable record) as any",
                    "The table in a Parquet file. Only the columns that later steps use are read."},
                   ParquetDocument);
  library.Function({"DeltaLake.Table(directory as table, optional options as nullable record) as any",
                    "The Delta table in a folder's listing. The option `Version` reads an earlier version."},
                   DeltaLakeTable);
  library.Function({"DeltaLake.Metadata(table as table) as table",
                    "The actions in the log of a Delta table, or of the one in a folder's listing."},
                   DeltaLakeMetadata);
}

}  // namespace pqflow
