#include "fuzz/targets.h"

#include <absl/strings/str_split.h>

#include <array>

#include "dataflow/containers/data_mashup.h"
#include "dataflow/containers/tmdl.h"
#include "delta/commit.h"
#include "delta/deletion_vector.h"
#include "delta/log_files.h"
#include "delta/logged_bounds.h"
#include "delta/partition_values.h"
#include "delta/snapshot.h"
#include "delta/table_reader.h"
#include "eval/evaluate.h"
#include "format/encoding.h"
#include "format/excel/zip_writer.h"
#include "library/standard_library.h"
#include "library/table/table_functions.h"
#include "storage/memory_store.h"
#include "table/scan.h"
#include "value/binary.h"
#include "value/date_symbols.h"
#include "value/list.h"
#include "value/literal.h"
#include "value/record.h"

namespace pqflow {
namespace {

struct Engine {
  Engine() { context.globals = StandardLibrary().Bind(context); }

  template <class... Given>
  Value Call(const char* function, const Given&... given) {
    return LibraryFunction(context, function)(given...);
  }

  Context context{InvariantCulture(), {}};
};

// Binding the library costs more than most inputs do, but a context keeps what it has evaluated.
Engine& SharedEngine() {
  static std::optional<Engine> engine;
  static size_t uses = 0;
  if (uses++ % 100 == 0) engine.emplace();
  return *engine;
}

// A zero byte ends each part but the last.
template <size_t kCount>
std::array<std::string_view, kCount> Parts(std::string_view input) {
  const std::vector<std::string_view> found = absl::StrSplit(input, absl::MaxSplits('\0', kCount - 1));
  std::array<std::string_view, kCount> parts;
  std::ranges::copy(found, parts.begin());
  return parts;
}

// A few bytes may rightly stand for billions of empty cells.
void ReadSomeCells(const Value& table) {
  const PlanRef plan = AsPlan(table);
  const Reader reader = ReadSerially(*plan, {plan->AllColumns()});
  for (size_t cells = 0; cells < 20'000;) {
    const std::optional<Batch> batch = reader();
    if (!batch) return;
    for (size_t row = 0; row < batch->rows && cells < 20'000; ++row) {
      for (const Column& column : batch->columns) column.At(row).Settle();
      cells += batch->columns.size() + 1;
    }
  }
}

// Parses and resolves. It evaluates nothing, since M may rightly run for ever.
void Language(std::string_view input) {
  Engine& engine = SharedEngine();
  const std::string text = DecodeText(input);
  std::unique_ptr<syntax::Document> document = ParseDocument({.text = text});
  if (!document->section) document = ParseDocument({.text = Format("section S; A = {}\n;", text)});
  EvaluateSection(engine.context, std::move(document), {});
}

// The first three bytes choose the options.
void Csv(std::string_view input) {
  if (input.size() < 3) return;
  const auto pick = [&](int byte, int step, const std::vector<Value>& choices) {
    return choices[static_cast<uint8_t>(input[byte]) / step % choices.size()];
  };
  const Value options = MakeRecord(
      {{"Delimiter",
        pick(0, 1, {",", ";", "", "::", MakeList({Value(","), Value("é")}), MakeList({Value(0), Value(3)})})},
       {"Encoding", pick(0, 6, {65001, 1252, 1200, 1201, 932, 20127})},
       {"Columns", pick(1, 1, {Value(), 1, 3, 20})},
       {"ExtraValues", pick(1, 4, {2, 1, 0})},
       {"QuoteStyle", pick(2, 1, {1, 0})},
       {"CsvStyle", pick(2, 2, {0, 1})}});
  Engine& engine = SharedEngine();
  const Value table = engine.Call("Csv.Document", MakeBinary(Make<Buffer>(input.substr(3))), options);
  const Value type = pick(
      2, 4,
      {FindType("text"), FindType("number"), FindType("Int64.Type"), FindType("date"), FindType("datetime")});
  ReadSomeCells(engine.Call("Table.TransformColumnTypes", table, MakeList({Value("Column1"), type})));
}

// A culture, a format and a text.
void Formats(std::string_view input) {
  const auto parts = Parts<3>(input);
  const Value culture = DecodeText(parts[0]), format = DecodeText(parts[1]), text = DecodeText(parts[2]);
  const Value options = MakeRecord({{"Format", format}, {"Culture", culture}});
  Engine& engine = SharedEngine();
  for (const Value& number : {Value(-1234.5678), Value(1e300), Value(0), Value::Integer(INT64_MIN)})
    Attempt([&] { return engine.Call("Number.ToText", number, format, culture); });
  Attempt([&] {
    return engine.Call("Number.ToText", engine.Call("Decimal.From", text, culture), format, culture);
  });
  Attempt([&] { return engine.Call("Duration.ToText", engine.Call("Duration.FromText", text)); });
  Attempt([&] { return engine.Call("Value.FromText", text, culture); });
  const Value moment = engine.Call("DateTimeZone.FromText", Value("2024-02-29T13:05:09.1234567+05:30"));
  for (const char* kind : {"Date", "Time", "DateTime", "DateTimeZone"}) {
    const auto call = [&](const char* function, const auto&... given) {
      return engine.Call(Format("{}.{}", kind, function).c_str(), given...);
    };
    Attempt([&] { return call("FromText", call("ToText", call("From", moment), options), options); });
    Attempt([&] { return call("ToText", call("FromText", text, options), options); });
    Attempt([&] { return call("FromText", text, culture); });
  }
}

std::string Zipped(const std::vector<std::pair<std::string, std::string_view>>& entries) {
  MemoryStore store;
  const std::unique_ptr<OutputFile> file = store.Create("zip");
  ZipWriter zip(*file);
  for (const auto& [name, bytes] : entries) {
    zip.StartEntry(name);
    zip.Append(bytes);
  }
  zip.Close();
  return store.files["zip"].bytes;
}

void Mashup(std::string_view input) {
  ReadDataMashup(input.starts_with('<') ? DataMashupFromXml(std::string(input), "fuzz") : std::string(input),
                 "fuzz");
}

// The parts of tests/e2e/workbooks.py, in its order. Checksums would keep changes out of a whole package.
void Worksheet(std::string_view input) {
  const auto parts = Parts<6>(input);
  const std::string package = Zipped({{"_rels/.rels", parts[0]},
                                      {"xl/_rels/workbook.xml.rels", parts[1]},
                                      {"xl/workbook.xml", parts[2]},
                                      {"xl/sheet.xml", parts[3]},
                                      {"xl/strings.xml", parts[4]},
                                      {"xl/styles.xml", parts[5]}});
  Engine& engine = SharedEngine();
  const Value items =
      engine.Call("Excel.Workbook", MakeBinary(Make<Buffer>(package)), Value(input.size() % 2 == 0));
  for (const Lazy& table : items.AsTable().ColumnAsList(1).AsList()) ReadSomeCells(table.Force());
}

// Two commits. The data files are missing.
void DeltaLog(std::string_view input) {
  const auto parts = Parts<2>(input);
  MemoryStore store;
  const Location table{&store, "t"};
  for (const int version : {0, 1}) {
    if (!parts[version].empty()) store.CreateIfAbsent(delta::CommitFile(table, version).path, parts[version]);
  }
  const delta::Snapshot snapshot = delta::ReadExistingSnapshot(table);
  for (const delta::LoggedFile& file : snapshot.files) {
    const ColumnBounds bounds = delta::LoggedBounds(snapshot, file);
    for (int column = 0; column < std::ssize(snapshot.schema.fields); ++column) bounds(column);
    for (const size_t column : snapshot.schema.partition_columns)
      delta::PartitionValueOf(file, snapshot.schema.fields[column]);
  }
  snapshot.RetentionMilliseconds();
  Engine& engine = SharedEngine();
  const PlanRef rows = ReadDeltaTable(engine.context, table);
  delta::CheckWritable(snapshot, table.path, /*replacing=*/false);
  delta::Commit(table, snapshot, {.replace = true, .schema = snapshot.schema});
  ReadSomeCells(rows);
}

// Its kind, how many rows it deletes, its text in the log, and its file.
void DeletionVector(std::string_view input) {
  if (input.size() < 2) return;
  const auto parts = Parts<2>(input.substr(2));
  MemoryStore store;
  const delta::DeletionVector vector{std::string(1, input[0]), std::string(parts[0]), 1,
                                     std::ssize(parts[1]) - 9, static_cast<uint8_t>(input[1])};
  store.CreateIfAbsent("t/" + vector.Uri(), parts[1]);
  const delta::DeletedRows deleted({&store, "t"}, vector);
  for (const uint64_t first_row : {0ULL, 65'500ULL, 1ULL << 32}) deleted.RemoveFrom({.rows = 100}, first_row);
}

}  // namespace

const std::map<std::string_view, std::function<void(std::string_view)>>& FuzzTargets() {
  static const std::map<std::string_view, std::function<void(std::string_view)>> targets{
      {"m", Language},         {"csv", Csv},
      {"formats", Formats},    {"tmdl", [](std::string_view input) { ParseTmdl(DecodeText(input), "fuzz"); }},
      {"mashup", Mashup},      {"worksheet", Worksheet},
      {"delta-log", DeltaLog}, {"deletion-vector", DeletionVector},
  };
  return targets;
}

}  // namespace pqflow
