// library/csv/csv_library.cc: Csv.Document, and the constants for delimited text.
#include <algorithm>

#include "format/csv/csv_reader.h"
#include "library/arguments.h"
#include "library/csv/csv_options.h"
#include "library/csv/lines.h"
#include "library/files/place.h"
#include "library/namespaces.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

constexpr size_t kMaxColumns = 100'000;

// The options record, or the positional arguments as one.
Value OptionsFrom(Arguments arguments) {
  if (!arguments[1].Is(Kind::kRecord)) {
    return MakeRecord({{"Columns", arguments[1]},
                       {"Delimiter", arguments[2]},
                       {"ExtraValues", arguments[3]},
                       {"Encoding", arguments[4]}});
  }
  if (!arguments[2].IsNull() || !arguments[3].IsNull() || !arguments[4].IsNull()) {
    throw ExpressionError("Csv.Document takes no further arguments after an options record.");
  }
  CheckOptionNames(
      "Csv.Document", arguments[1].AsRecord(),
      {"Columns", "CsvStyle", "Delimiter", "Encoding", "ExtraValues", "IncludeByteOrderMark", "QuoteStyle"});
  return arguments[1];
}

CsvExtraFields ExtraFieldsFrom(const Value& extra_values) {
  if (extra_values.IsNull()) return CsvExtraFields::kIgnore;
  const int number = extra_values.AsInt32();
  if (number < 0 || number > 2) throw ExpressionError("The ExtraValues value isn't valid.", extra_values);
  return static_cast<CsvExtraFields>(number);
}

size_t WidthOfInput(const Context& context, const CsvSource& source) {
  if (!source.dialect.positions.empty()) return source.dialect.positions.size();
  return std::max<size_t>(WidestRow(context, source), 1);
}

Value TypeOfDocument(const Context& context, const CsvTable& table, Value columns) {
  const bool any_table =
      columns.Is(Kind::kType) && columns.AsType().kind == Kind::kTable && !columns.AsType().names;
  if (columns.IsNull() || any_table) columns = WidthOfInput(context, table.source);
  if (columns.Is(Kind::kNumber) && columns.AsNumber() > kMaxColumns) {
    Error error =
        DataFormatError(Format("A CSV document may have at most {} columns.", kMaxColumns), columns);
    error.Edit().file = table.source.binary.AsBinary().Path();
    throw Fault{error.WithHint("Check the delimiter, or pass a smaller Columns.")};
  }
  Value declared = TableTypeFrom(columns, 0);
  if (columns.Is(Kind::kType)) return declared;
  Type type = declared.AsType();
  std::fill(type.types.begin(), type.types.end(), Nullable(PrimitiveType(Kind::kText)));
  if (table.extra_fields == CsvExtraFields::kList && !type.types.empty()) type.types.back() = AnyType();
  return MakeType(type);
}

Value CsvDocument(Context& context, Arguments arguments) {
  const Value options = OptionsFrom(arguments);
  if (IsFormatProbe(arguments[0])) throw CsvReading{options};
  CsvTable table{.source = {.binary = BytesOf(arguments[0])},
                 .extra_fields = ExtraFieldsFrom(Option(options, "ExtraValues"))};
  if (arguments[0].Is(Kind::kBinary)) table.source.code_page = CodePageFrom(Option(options, "Encoding"));
  CsvDialect& dialect = table.source.dialect;
  dialect.quoted_breaks = IsQuoteStyleCsv(Option(options, "QuoteStyle"), true);
  dialect.quotes = QuotesFromCsvStyle(Option(options, "CsvStyle"), CsvQuotes::kAtFieldStart);
  SetDelimiter(Option(options, "Delimiter"), dialect);

  const Value type = TypeOfDocument(context, table, Option(options, "Columns"));
  table.names = type.AsType().names;
  const std::string path = table.source.binary.AsBinary().Path();
  FilePieces pieces{table.source.binary};
  if (dialect.quoted_breaks)
    pieces.obstacle = "a quoted field may hold a line break, which QuoteStyle.None would rule out";
  auto scanner = [&context, table](const ScanRequest& request) { return ScanCsv(context, table, request); };
  const PlanRef plan = MakePlan(context, path.empty() ? "Read CSV" : Format("Read CSV {}", path), type, {},
                                DescribedScanner{std::move(pieces), std::move(scanner)});
  return path.empty() ? plan : WithFile(plan, path);
}

Value CsvOutputConfiguration(Context& /*context*/, Arguments arguments) {
  return arguments[0].IsNull() ? MakeRecord({}) : arguments[0];
}

}  // namespace

void AddCsvLibrary(Library& library) {
  library.Function(
      {"Csv.Document(source as any, optional columns as any, optional delimiter as any, optional "
       "extraValues as nullable number, optional encoding as nullable number) as table",
       "Delimited or fixed-width text, from a binary or a text, as a table of text columns. `columns` "
       "may be a record of Columns, Delimiter, Encoding, QuoteStyle, CsvStyle and ExtraValues."},
      CsvDocument);
  library.Function({"Csv.OutputConfiguration(optional options as nullable record) as record",
                    "The Delimiter and Encoding with which a file destination writes CSV."},
                   CsvOutputConfiguration);
  AddLinesFunctions(library);

  library.Constant("QuoteStyle.None", 0,
                   "Quotes do not hide a line break; for a splitter, they are plain text.");
  library.Constant("QuoteStyle.Csv", 1, "Quotes hide delimiters and line breaks, and two stand for one.");
  library.Constant("CsvStyle.QuoteAfterDelimiter", 0, "Only a quote that starts a field opens quoted text.");
  library.Constant("CsvStyle.QuoteAlways", 1, "A quote anywhere in a field opens quoted text.");
  library.Constant("ExtraValues.List", 0, "The last column is a list that takes the values left over.");
  library.Constant("ExtraValues.Error", 1, "More values than columns is an error.");
  library.Constant("ExtraValues.Ignore", 2, "Values beyond the last column are dropped.");
  library.Constant("TextEncoding.Utf8", kUtf8, "UTF-8.");
  library.Constant("TextEncoding.Utf16", kUtf16, "UTF-16, low byte first.");
  library.Constant("TextEncoding.Unicode", kUtf16, "The same as TextEncoding.Utf16.");
  library.Constant("TextEncoding.BigEndianUnicode", kUtf16BigEndian, "UTF-16, high byte first.");
  library.Constant("TextEncoding.Windows", kWindowsCodePage, "Windows code page 1252, for Western Europe.");
  library.Constant("TextEncoding.Ascii", kAsciiCodePage, "Seven-bit ASCII.");
}

}  // namespace pqflow
