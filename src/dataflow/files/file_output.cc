#include "dataflow/files/file_output.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "dataflow/display.h"
#include "dataflow/files/text_stream.h"
#include "dataflow/losses/verdict.h"
#include "dataflow/output_encoder.h"
#include "delta/commit.h"
#include "format/excel/sheet_writer.h"
#include "format/parquet/file_writer.h"
#include "storage/uuid.h"
#include "table/scheduler.h"
#include "value/record.h"

namespace pqflow {
namespace {

constexpr std::array<std::string_view, 4> kExtensions = {".csv", ".parquet", ".json", ".xlsx"};

Fault CannotWrite(const WriteRequest& request, std::string_view problem, std::string hint) {
  return {Error("DataSource.Error",
                Format("We cannot write the file '{}': {}.", request.destination.path, problem))
              .WithHint(std::move(hint))};
}

// A hidden file beside the destination, which is removed unless it takes the destination's place.
class Draft {
 public:
  explicit Draft(const Location& destination)
      : destination_(destination),
        path_(
            Format("{}.{}.tmp", destination.path.substr(0, destination.path.rfind('/') + 1), RandomUuid())) {}
  Draft(const Draft&) = delete;
  ~Draft() {
    try {
      destination_.store->Remove(path_);
    } catch (const Fault&) {
      return;  // The first failure is the one to report.
    }
  }

  std::unique_ptr<OutputFile> StartOver() const {
    destination_.store->Remove(path_);
    return destination_.store->Create(path_);
  }
  int64_t Size() const { return static_cast<int64_t>(destination_.store->Open(path_)->Size()); }
  // Returns its size.
  int64_t Publish() const {
    const int64_t bytes = Size();
    try {
      destination_.store->Rename(path_, destination_.path);
    } catch (const Fault& fault) {
      throw delta::CommitInDoubt{fault};  // What failed may have come after the change of name.
    }
    return bytes;
  }

 private:
  const Location& destination_;
  std::string path_;
};

TextLayout InCodePage(TextLayout layout, const WriteRequest& request, const FileSettings& settings) {
  const auto recode = [&request, code_page = settings.code_page](const std::string& text) {
    std::string bytes = EncodeText(text, code_page);
    const bool unicode = code_page == kUtf8 || code_page == kUtf16 || code_page == kUtf16BigEndian;
    if (unicode || DecodeText(bytes, code_page) == text) return bytes;
    throw CannotWrite(request, Format("code page {} lacks some of its characters", code_page),
                      "Set the destination's Encoding to 65001, which is UTF-8.");
  };
  layout.opening = EncodeText("", settings.code_page, settings.byte_order_mark) + recode(layout.opening);
  if (settings.code_page == kUtf8) return layout;
  layout.encode = [recode, encode = layout.encode](const Batch& batch, BatchLosses& losses) {
    return recode(encode(batch, losses));
  };
  return layout;
}

StreamResult WriteText(const Plan& table, const WriteRequest& request, const TextLayout& layout,
                       const Draft& draft) {
  const std::unique_ptr<OutputFile> file = draft.StartOver();
  StreamResult result = StreamText(table, layout,
                                   {.write = [&](std::string_view text) { file->Append(text); },
                                    .rejects = request.write_rejects != nullptr});
  file->Finish();
  return result;
}

StreamResult WriteWorkbook(const Plan& table, const WriteRequest& request, const Draft& draft) {
  const auto check = [&](int64_t count, int64_t limit, std::string_view noun) {
    if (count <= limit) return;
    throw CannotWrite(request, Format("a worksheet holds at most {}", Counted(limit, noun)),
                      "Write a .parquet or .csv file instead.");
  };
  check(std::ssize(table.names().all()), kSheetColumnLimit, "column");
  const std::unique_ptr<OutputFile> file = draft.StartOver();
  ZipWriter zip(*file);
  StartWorkbook(zip, request.query);
  StreamResult result =
      StreamText(table, SheetLayout(table),
                 {.write = [&](std::string_view xml) { zip.Append(xml); },
                  .check_rows = [&](int64_t rows) { check(rows + 1, kSheetRowLimit, "row"); },
                  .rejects = request.write_rejects != nullptr});
  EndWorkbook(zip);
  file->Finish();
  return result;
}

// Columns get the types that a new Delta table would give them, so a type that widens means a second reading.
StreamResult WriteParquet(const Plan& table, const WriteRequest& request, const Draft& draft) {
  Context& context = table.context();
  OutputSchema schema(table, delta::Snapshot(), {.destination = request.destination, .query = request.query});
  const size_t run_rows = RowGroupRows(context, schema.width(), request.group_rows);
  const size_t group_bytes = 2 * RowGroupBytes(context, schema.width());
  for (;; schema.StartOver()) {
    ParquetFileWriter writer(draft.StartOver());
    Findings findings;
    const size_t pieces =
        RunPieces(context, table.Scan({table.AllColumns()}), {[&] { return run_rows; }}, [&](Run& run) {
          OutputEncoder encoder(table, request, schema, run_rows);
          const auto hand_on = [&] {
            if (encoder.rows() == 0) return;
            run.InOrder([&, group = std::make_shared<RowGroup>(encoder.TakeRowGroup())] {
              if (!schema.outdated()) writer.Append(std::move(*group));
            });
          };
          while (const std::optional<Batch> batch = run.Next()) {
            if (encoder.rows() >= request.group_rows * 5 / 4 || encoder.MemoryBytes() >= group_bytes)
              hand_on();
            encoder.Add(*batch);
          }
          hand_on();
          run.InOrder([&, found = encoder.TakeFindings()] { findings.Append(found); });
        });
    std::vector<ParquetField> fields;
    for (const delta::Field& field : schema.Publish().fields)
      fields.push_back({field.name, field.type.value()});
    if (schema.outdated()) continue;
    return {writer.Finish(fields).rows, pieces, std::move(findings)};
  }
}

StreamResult WriteDraft(const Plan& table, const WriteRequest& request, const FileSettings& settings,
                        const Draft& draft) {
  if (settings.format == FileFormat::kParquet) return WriteParquet(table, request, draft);
  if (settings.format == FileFormat::kXlsx) return WriteWorkbook(table, request, draft);
  if (settings.format == FileFormat::kJson) return WriteText(table, request, JsonLayout(table), draft);
  return WriteText(table, request, InCodePage(CsvLayout(table, {settings.delimiter}), request, settings),
                   draft);
}

}  // namespace

std::optional<FileFormat> FormatOfPath(std::string_view path) {
  for (size_t index = 0; index < kExtensions.size(); ++index) {
    if (absl::EndsWithIgnoreCase(path, kExtensions[index])) return static_cast<FileFormat>(index);
  }
  return std::nullopt;
}

FileSettings CsvFileSettings(const Value& options) {
  FileSettings settings{.code_page = CodePageFrom(Option(options, "Encoding"))};
  const Value mark = Option(options, "IncludeByteOrderMark");
  settings.byte_order_mark = mark.IsNull() ? settings.code_page != kUtf8 : mark.AsLogical();
  const Value delimiter = Option(options, "Delimiter");
  if (!delimiter.IsNull()) settings.delimiter = delimiter.AsString();
  if (settings.delimiter.empty() || settings.delimiter.find_first_of("\"\r\n") != std::string::npos) {
    throw ExpressionError("A CSV file's Delimiter cannot be empty, or hold a quote or a line break.",
                          delimiter);
  }
  return settings;
}

WriteResult WriteFile(const PlanRef& table, const WriteRequest& request, const FileSettings& settings) {
  const std::optional<FileInfo> existing = request.destination.store->Stat(request.destination.path);
  if (request.method == UpdateMethod::kAppend) {
    throw CannotWrite(request, "a file can only be replaced, and the update method is Append",
                      "Append to a Delta table instead: give --to a folder's name.");
  }
  if (existing && existing->is_folder) throw CannotWrite(request, "it is a folder", "Choose another name.");
  if (!existing && !request.may_create) {
    throw CannotWrite(request, "it does not exist, and the destination's settings do not allow creating it",
                      "Create the file first, or set AllowCreation to true.");
  }
  const Draft draft(request.destination);
  const StreamResult written = WriteDraft(*table, request, settings, draft);
  // A file without rows is as small as one with these columns can be.
  const bool empties = written.rows == 0 && existing && existing->size > draft.Size();
  std::vector<LossSummary> losses = Conclude(*table, request, written.findings, empties);
  table->context().CheckCancelled();
  return {.rows = written.rows,
          .files = 1,
          .bytes = draft.Publish(),
          .pieces = written.pieces,
          .losses = std::move(losses)};
}

std::string DescribeUntouchedFile(const Location& file) {
  return Format("Nothing was written: {} {}.", file.path,
                file.store->Stat(file.path) ? "is as it was" : "was not created");
}

}  // namespace pqflow
