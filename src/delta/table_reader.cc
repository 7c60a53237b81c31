#include "delta/table_reader.h"

#include <absl/strings/str_split.h>

#include "delta/column_reading.h"
#include "delta/file_paths.h"
#include "delta/log_files.h"
#include "delta/logged_bounds.h"
#include "delta/partition_values.h"
#include "delta/snapshot.h"
#include "format/json/json_reader.h"
#include "format/parquet/chunk_facts.h"
#include "storage/deferred.h"
#include "storage/remote/remote_store.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

// A larger file is a piece per row group. That takes its footer, which is read by one thread at a time.
constexpr int64_t kOnePieceBytes = int64_t{8} << 20;
constexpr std::string_view kLogField = "DeltaLake.Log";

std::unique_ptr<InputFile> Open(const Location& place) {
  try {
    return place.store->Open(place.path);
  } catch (const Error& error) {
    throw error.WithHint(
        "The Delta table's log names it. It was left out of a copy, or a vacuum removed it "
        "because this version is old.");
  }
}

// A table may have more files than a process may keep open, so only one that is being scanned stays so.
class DataBinary final : public Binary {
 public:
  DataBinary(Location place, bool stays_open)
      : place_(std::move(place)), file_(Open(place_)), size_(file_->Size()) {
    if (!stays_open) file_.reset();
  }

  size_t Size() const override { return size_; }
  size_t ReadAt(size_t offset, char* into, size_t size) const override {
    return file_ ? file_->ReadAt(offset, into, size) : Open(place_)->ReadAt(offset, into, size);
  }
  std::string Path() const override { return place_.path; }

 private:
  Location place_;
  std::unique_ptr<InputFile> file_;
  size_t size_;
};

struct Source {
  Location table;
  delta::Snapshot snapshot;
  size_t batch_rows;
};

// One data file, with the table's columns.
class DataFile {
 public:
  DataFile(const Source& source, const delta::LoggedFile& logged, bool stays_open)
      : file_(Make<DataBinary>(delta::LocateFile(source.table, logged.path), stays_open)) {
    const delta::Schema& schema = source.snapshot.schema;
    sources_ = delta::MatchFields(schema.fields, file_.nodes(), schema.by_id);
    constants_.resize(sources_.size());
    for (const size_t column : schema.partition_columns) {
      sources_[column] = {};  // The log's value counts, even if the file has the column too.
      constants_[column] = delta::PartitionValueOf(logged, schema.fields[column]);
    }
    if (logged.deletion_vector) deleted_.emplace(source.table, *logged.deletion_vector);
  }

  static Pieces Scan(const std::shared_ptr<const DataFile>& self, const ColumnMask& wanted, size_t batch_rows,
                     const BoundsTest& test) {
    ColumnMask read(self->file_.nodes().size());
    for (size_t column = 0; column < wanted.size(); ++column) {
      if (const int position = self->sources_[column].position; wanted[column] && position >= 0)
        read[position] = true;
    }
    return [self, wanted, read, batch_rows, test, next = 0, start = int64_t{0}]() mutable -> Reader {
      const ParquetFile& file = self->file_;
      while (next < file.groups() && RulesOut(test, [&](int column) { return self->BoundsOf(next, column); }))
        start += file.RowsIn(next++);
      if (next == file.groups()) return nullptr;
      const int index = next++;
      return [self, wanted, group = file.ReadGroup(index, read, batch_rows),
              row = std::exchange(start, start + file.RowsIn(index))]() mutable -> std::optional<Batch> {
        std::optional<Batch> batch = group();
        if (!batch) return std::nullopt;
        const int64_t first_row = std::exchange(row, row + static_cast<int64_t>(batch->rows));
        return self->Arrange(std::move(*batch), first_row, wanted);
      };
    };
  }

  FileRows AsStored(const ColumnMask& wanted) const {
    FileRows rows{file_.binary(), std::vector<StoredColumn>(wanted.size())};
    for (size_t column = 0; column < wanted.size(); ++column) {
      const delta::FieldSource& source = sources_[column];
      if (wanted[column] && source.adapt) throw NotStored{"a file holds a column in an earlier form"};
      const Value type = source.position < 0 ? Value() : file_.nodes()[source.position].type;
      rows.columns[column] = {source.position, type, constants_[column]};
    }
    return rows;
  }

 private:
  Bounds BoundsOf(int group, int column) const {
    const delta::FieldSource& source = sources_[column];
    if (source.position < 0) return Bounds::Of(constants_[column]);
    return source.adapt ? Bounds() : PQFLOW_DEFERRED(BoundsOfChunk)(file_, group, source.position);
  }

  Batch Arrange(Batch batch, int64_t first_row, const ColumnMask& wanted) const {
    if (deleted_) batch = deleted_->RemoveFrom(std::move(batch), first_row);
    std::vector<Column> columns(wanted.size());
    for (size_t column = 0; column < wanted.size(); ++column) {
      if (!wanted[column]) continue;
      const delta::FieldSource& source = sources_[column];
      columns[column] = source.position < 0 ? Column::Constant(constants_[column], batch.rows)
                                            : source.Adapt(batch.columns[source.position]);
    }
    batch.columns = std::move(columns);
    return batch;
  }

  ParquetFile file_;
  std::vector<delta::FieldSource> sources_;
  std::vector<Lazy> constants_;  // For the columns that are not read from the file.
  std::optional<delta::DeletedRows> deleted_;
};

// With the log's sizes a remote store can fetch ahead, and need not ask about each file first.
void ExpectFiles(const Source& source, std::span<const delta::LoggedFile> logged, const BoundsTest& test) {
  RemoteStore* const store = RemoteStore::Of(source.table);
  if (store == nullptr) return;
  std::vector<ExpectedFile> files;
  for (const delta::LoggedFile& file : logged) {
    if (!delta::LiesInTable(file.path) || RulesOut(test, delta::LoggedBounds(source.snapshot, file)))
      continue;
    files.push_back({delta::LocateFile(source.table, file.path).path, file.size});
  }
  store->Expect(files);
}

// `files` are some of the source's own.
Pieces ScanFiles(const std::shared_ptr<const Source>& source, std::span<const delta::LoggedFile> files,
                 const ColumnMask& wanted, const BoundsTest& test) {
  ExpectFiles(*source, files, test);
  return [source, files, wanted, test, next = size_t{0}, current = Pieces()]() mutable -> Reader {
    while (true) {
      if (Reader reader = current ? current() : nullptr) return reader;
      current = nullptr;
      if (next == files.size()) return nullptr;
      const delta::LoggedFile& file = files[next++];
      if (RulesOut(test, delta::LoggedBounds(source->snapshot, file))) continue;
      const auto scan = [source, &file, wanted, test] {
        return DataFile::Scan(std::make_shared<const DataFile>(*source, file, /*stays_open=*/true), wanted,
                              source->batch_rows, test);
      };
      if (file.size <= kOnePieceBytes) return ReadLater(scan);
      current = scan();
    }
  };
}

SourceParts FilesAsParts(const std::shared_ptr<const Source>& source) {
  const auto sizes = [source](const BoundsTest& test) {
    std::vector<int64_t> bytes;
    for (const delta::LoggedFile& file : source->snapshot.files)
      bytes.push_back(
          RulesOut(test, delta::LoggedBounds(source->snapshot, file)) ? 0 : std::max<int64_t>(file.size, 1));
    return bytes;
  };
  const auto scan = [source](size_t begin, size_t end, const ScanRequest& request, const BoundsTest& test) {
    return ScanFiles(source, std::span(source->snapshot.files).subspan(begin, end - begin), request.columns,
                     test);
  };
  return {Format("version {} of {} files", source->snapshot.version, source->snapshot.files.size()), sizes,
          scan};
}

std::vector<FileRows> StoredFiles(const Source& source, const ColumnMask& wanted) {
  std::vector<FileRows> files;
  for (const delta::LoggedFile& file : source.snapshot.files) {
    if (file.deletion_vector) throw NotStored{"some of its files hold deleted rows"};
    files.push_back(DataFile(source, file, /*stays_open=*/false).AsStored(wanted));
  }
  return files;
}

Value LogTable(Context& context, const Location& table, int64_t last_version) {
  std::vector<std::vector<Lazy>> rows;
  for (const delta::CommitListing& commit : delta::ListCommits(table)) {
    if (commit.version > last_version) break;
    const Ref<const Buffer> text = delta::CommitFile(table, commit.version).ReadAll();
    for (const std::string_view line : absl::StrSplit(text->view(), '\n', absl::SkipWhitespace())) {
      const Value json = ReadJson(line);
      const Record& actions = json.AsRecord();
      for (size_t i = 0; i < actions.size(); ++i) {
        if (actions.field(i).Force().IsNull()) continue;
        rows.push_back({Value::Integer(commit.version), actions.name(i), actions.field(i)});
      }
    }
  }
  return FromCells(
      context,
      TableType(MakeNames({"Version", "Action", "Details"}),
                {ClaimedType(Claim::kInt64), PrimitiveType(Kind::kText), PrimitiveType(Kind::kRecord)}),
      rows);
}

PlanRef ReadFiles(Context& context, const Location& table, delta::Snapshot state) {
  const auto source =
      std::make_shared<const Source>(Source{table, std::move(state), context.settings.batch_rows});
  const delta::Snapshot& snapshot = source->snapshot;
  std::vector<std::string> names;
  std::vector<Value> types;
  for (const delta::Field& field : snapshot.schema.fields) {
    names.push_back(field.name);
    types.push_back(delta::TypeOfField(field));
  }
  const Lazy log =
      Defer([&context, table, last = snapshot.version] { return LogTable(context, table, last); });
  const Value type = TableType(MakeNames(std::move(names)), std::move(types))
                         .WithMetadata(MakeRecord({{std::string(kLogField), log}}));
  const auto scan = [source](const ScanRequest& request, const BoundsTest& test = nullptr) {
    return ScanFiles(source, source->snapshot.files, request.columns, test);
  };
  return WithStoredRows(MakePlan(context, Format("Read Delta {}, version {}", table.path, snapshot.version),
                                 type, {}, DescribedScanner{FilesAsParts(source), scan}),
                        {scan, [source](const ColumnMask& wanted) { return StoredFiles(*source, wanted); }});
}

}  // namespace

PlanRef ReadDeltaTable(Context& context, const Location& table, std::optional<int64_t> version) {
  return ReadFiles(context, table, delta::ReadExistingSnapshot(table, version));
}

PlanRef ReadDeltaCommit(Context& context, const Location& table, int64_t version) {
  delta::Snapshot snapshot = delta::ReadExistingSnapshot(table, version);
  if (version > 0) {
    std::set<std::string> earlier;
    for (const delta::LoggedFile& file : delta::ReadExistingSnapshot(table, version - 1).files)
      earlier.insert(file.path);
    std::erase_if(snapshot.files, [&](const delta::LoggedFile& file) { return earlier.contains(file.path); });
  }
  return ReadFiles(context, table, std::move(snapshot));
}

Value DeltaLogOf(const Table& table) { return Option(table.type().Metadata(), kLogField); }

}  // namespace pqflow
