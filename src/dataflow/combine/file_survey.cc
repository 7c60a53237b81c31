#include "dataflow/combine/file_survey.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "dataflow/combine/csv_shape.h"
#include "dataflow/combine/mashup.h"
#include "dataflow/display.h"
#include "eval/evaluate.h"
#include "syntax/parser.h"
#include "table/scan.h"
#include "value/list.h"
#include "value/number_parse.h"

namespace pqflow::combine {
namespace {

using syntax::QuoteText;

constexpr size_t kHeadRows = 100;
constexpr size_t kShownWidth = 60;

struct Garbled {
  int64_t line = 0;
  std::string text;
};

// Trimmed, and empty for anything but text.
std::string_view TextOf(const Lazy& cell) {
  return cell.is_value() && cell.value().Is(Kind::kText) ? TrimBlanks(cell.value().AsText()) : "";
}

bool IsBlank(const Lazy& cell) {
  return cell.is_value() && (cell.value().IsNull() || (cell.value().Is(Kind::kText) && TextOf(cell).empty()));
}

class FileSurveyor {
 public:
  FileSurveyor(Context& context, const SurveyRequest& request, SurveyedFile file, Value content)
      : context_(context), request_(request), content_(std::move(content)), judge_(context.locale) {
    found_.file = std::move(file);
  }

  FileFindings Survey(std::optional<int> code_page) {
    try {
      Open(code_page);
      const FileFormat format = found_.file.format;
      if (format == FileFormat::kCsv || format == FileFormat::kExcel) {
        SurveyGrid();
      } else {
        SurveyRecords();
      }
    } catch (const SurveyProblem& problem) {
      found_.problems.push_back(problem);
    } catch (const Error& error) {
      Unreadable(error);
    } catch (const Fault& fault) {
      context_.CheckCancelled();
      Unreadable(fault.error);
    }
    return std::move(found_);
  }

 private:
  const std::string& path() const { return found_.file.path; }
  FileLayout& layout() { return found_.file.layout; }
  void Note(std::string kind, std::string text) {
    found_.file.differences.push_back({std::move(kind), std::move(text)});
  }
  std::string OrExclude(std::string_view remedy) const {
    return Format("{}, or leave the file out with --exclude {}.", remedy, ShellWord(path()));
  }

  void Unreadable(const Error& error) {
    found_.problems.push_back({"unreadable", path(), error->line,
                               error->message.Is(Kind::kText) ? error->message.AsString() : error.Describe(),
                               (error->hint.empty() ? "" : error->hint + " ") + OrExclude("Save it again")});
  }

  Value Evaluate(const std::string& expression, const Value& source = {}) {
    return EvaluateExpression(context_, ParseDocument({"combine", expression}),
                              MakeRecord({{"content", content_}, {"Source", source}}));
  }

  void Open(std::optional<int> code_page) {
    const FileFormat format = found_.file.format;
    layout()["Format"] = QuoteText(FormatName(format));
    if (format != FileFormat::kExcel && format != FileFormat::kParquet) {
      checks_text_ = !code_page;
      if (!code_page) code_page = UnicodeCodePage(content_.AsBinary());
      layout()["Encoding"] = Format("{}", *code_page);
      if (format == FileFormat::kCsv) ChooseDialect(*code_page);
    }
    if (format == FileFormat::kExcel) {
      ChooseSheet();
      layout()["Sheet"] = QuoteText(found_.sheet);
    }
    if (format == FileFormat::kJson) ChooseRecords(*code_page);
    table_ =
        AsPlan(Evaluate(ReadExpression(format, [&](const std::string& name) { return layout().at(name); })));
  }

  void ChooseDialect(int code_page) {
    CsvSource source{.binary = content_, .code_page = code_page};
    const std::optional<std::string> given = AnswerFor(request_.delimiter, path());
    source.dialect.delimiters = {given ? *given : LikelyDelimiter(context_, source)};
    CsvShape shape = MeasureCsv(context_, source);
    const bool padded = shape.bare_marks && !given;
    if (padded) {
      source.dialect.delimiters[0].pop_back();
      shape = MeasureCsv(context_, source);
      Note("spaces", "spaces after most separators");
    }
    layout()["Trim"] = padded ? "true" : "false";
    last_short_line_ = shape.last_short_line;
    if (shape.broken_quote_line != 0) {
      throw SurveyProblem{"unclosed-quote", path(), shape.broken_quote_line,
                          "A quote opens here and does not close.", OrExclude("Close or remove the quote")};
    }
    layout()["Delimiter"] = QuoteText(source.dialect.delimiters[0]);
    layout()["Fields"] = Format("{}", shape.widest);
  }

  void ChooseSheet() {
    const Value sheets =
        Evaluate(Format("Table.SelectRows({}, each [Kind] = \"Sheet\")", OpenWorkbook("content")));
    const std::optional<std::string> wanted = AnswerFor(request_.sheet, path());
    const std::vector<Value> all = Evaluate("Source[Item]", sheets).AsList().Values();
    if (wanted && std::ranges::any_of(all, [&](const Value& name) { return name.AsString() == *wanted; })) {
      found_.sheet = *wanted;
      if (all.size() > 1) Note("other-sheets", Format("only the sheet {} is read", Shown(*wanted)));
      return;
    }
    const Value used = all.size() == 1
                           ? ListOfValues(all)
                           : Evaluate(
                                 "Table.SelectRows(Source, each not [Hidden] and Table.MatchesAnyRows("
                                 "[Data], each List.NonNullCount(Record.ToList(_)) > 0))[Item]",
                                 sheets);
    std::vector<std::string> names;
    for (const Value& name : used.AsList().Values()) names.push_back(name.AsString());
    if (names.size() > 1 || wanted) {
      throw SurveyProblem{"sheet", path(), 0, Format("The sheets with data are {}.", ListOfTextsInM(names)),
                          Format("Choose one with --sheet NAME, or for this file alone with {}.",
                                 OptionFor("--sheet", path(), "NAME"))};
    }
    found_.sheet = names.empty() ? Evaluate("Source{0}[Item]", sheets).AsString() : names[0];
  }

  // A list of records, the one such list in a record, or else one record.
  void ChooseRecords(int code_page) {
    const Value document = Evaluate(Format("Json.Document(content, {})", code_page));
    std::vector<std::string> lists;
    for (size_t index = 0; document.Is(Kind::kRecord) && index < document.AsRecord().size(); ++index) {
      const Value& field = document.AsRecord().field(index).Force();
      if (field.Is(Kind::kList) && field.AsList().At(0).value_or(Lazy()).Force().Is(Kind::kRecord))
        lists.push_back(document.AsRecord().name(index));
    }
    const std::optional<std::string> wanted = AnswerFor(request_.sheet, path());
    if (wanted && document.Is(Kind::kRecord) && document.AsRecord().Find(*wanted) != nullptr)
      lists = {*wanted};
    if (lists.size() > 1) {
      throw SurveyProblem{"sheet", path(), 0, Format("The lists of records are {}.", ListOfTextsInM(lists)),
                          "Choose one with --sheet NAME."};
    }
    if (!lists.empty() && document.AsRecord().size() > 1)
      Note("other-fields", Format("only the field {} is read", Shown(lists[0])));
    layout()["Records"] = !lists.empty() ? Format("(each Record.Field(_, {}))", QuoteText(lists[0]))
                          : document.Is(Kind::kRecord) ? "(each {_})"
                                                       : "(each _)";
  }

  void SurveyRecords() {
    for (const std::string& name : table_->names().all())
      found_.columns.push_back({name, std::string(TrimBlanks(name))});
    is_json_ = found_.file.format != FileFormat::kParquet;
    if (is_json_) {
      TallyRows(0, SIZE_MAX);
      return;
    }
    for (size_t column = 0; column < table_->width(); ++column)
      found_.columns[column].cells = TallyOfType(table_->schema().types[column].AsType());
    found_.file.rows = static_cast<int64_t>(CountRows(*table_));
  }

  void SurveyGrid() {
    const std::optional<int> given = AnswerFor(request_.header_row, path());
    const Batch head = ReadFirst(*table_, kHeadRows + given.value_or(0));
    std::vector<size_t> filled(head.rows);
    for (size_t row = 0; row < head.rows; ++row)
      filled[row] = std::ranges::count_if(
          head.columns, [&](const Column& cells) { return !IsBlank(cells.At(row).Settle()); });
    if (head.rows < kHeadRows && std::ranges::all_of(filled, [](size_t count) { return count == 0; })) {
      layout()["TitleRows"] = Format("{}", head.rows);
      return;
    }
    found_.headerless = given == 0;
    const size_t header = given ? std::max(*given, 1) - 1 : FindHeader(head, filled);
    if (header >= head.rows) {
      throw SurveyProblem{"header", path(), 0, Format("It has no row {}.", header + 1),
                          "Correct --header-row."};
    }
    const int footer = AnswerFor(request_.footer_rows, path()).value_or(0);
    layout()["TitleRows"] = Format("{}", header);
    layout()["Header"] = found_.headerless ? "false" : "true";
    layout()["FooterRows"] = Format("{}", footer);
    if (header > 0)
      Note("title", Format("{} above the header, from {}", Counted(static_cast<int64_t>(header), "row"),
                           Shown(FirstText(head, 0))));

    found_.columns.resize(table_->width());
    const size_t rows = footer == 0 ? SIZE_MAX : CountRows(*table_);
    TallyRows(header + (found_.headerless ? 0 : 1), rows - std::min<size_t>(rows, footer));
    NameColumns(head, header);
    if (last_short_line_ > LineOf(head, header, header))
      Note("short-rows", Format("too few fields in line {}", last_short_line_));
    const std::string last = absl::AsciiStrToLower(last_row_.value);
    static const std::set<std::string> kTotals{"total", "totals", "total:", "grand total",
                                               "sum",   "summe",  "gesamt"};
    if (kTotals.contains(last) && !AnswerFor(request_.footer_rows, path())) {
      throw SurveyProblem{"total-row", path(), last_row_.line,
                          Format("The last row, {}, looks like a total.", Shown(last_row_.value)),
                          Format("Drop it with {}, or keep it with 0.",
                                 OptionFor("--footer-rows", path(), Format("{}", 1 + blank_rows_at_end_)))};
    }
  }

  static std::string FirstText(const Batch& batch, size_t row) {
    for (const Column& cells : batch.columns) {
      if (const Lazy cell = cells.At(row).Settle(); !IsBlank(cell)) return std::string(TextOf(cell));
    }
    return "";
  }

  int64_t LineOf(const Batch& batch, size_t row, size_t position) const {
    return found_.file.format == FileFormat::kCsv && batch.origin.first_line != 0
               ? batch.origin.Line(row)
               : static_cast<int64_t>(position) + 1;
  }

  bool HoldsOnlyNames(const Batch& head, size_t row) {
    CellTally tally;
    for (const Column& cells : head.columns) Tally(tally, cells.At(row).Settle(), LineOf(head, row, row));
    return tally.counts[kTexts] == tally.Total();
  }

  // The first row that is as full as most, or the one above if that one is data already.
  size_t FindHeader(const Batch& head, const std::vector<size_t>& filled) {
    std::map<size_t, size_t> cells_in_rows_of;
    for (const size_t count : filled) cells_in_rows_of[count] += count;
    const size_t usual = std::ranges::max_element(cells_in_rows_of, {}, [](const auto& entry) {
                           return std::pair(entry.second, entry.first);
                         })->first;
    const size_t full =
        std::ranges::find_if(filled, [&](size_t count) { return count >= usual; }) - filled.begin();
    if (usual > 0 && HoldsOnlyNames(head, full)) {
      // Group names above the header are fewer than the names in it.
      const bool grouped =
          full + 1 < head.rows && filled[full + 1] > filled[full] && HoldsOnlyNames(head, full + 1);
      if (!grouped) return full;
    } else {
      for (size_t row = full; row-- > 0;) {
        if (filled[row] * 2 > usual && HoldsOnlyNames(head, row)) return row;
      }
    }
    throw SurveyProblem{"header", path(), LineOf(head, full, full),
                        "No row is clearly the header: this one looks like data or a title.",
                        Format("Name the header's row with {}. With 0, the file has none, and its columns "
                               "are in the usual order.",
                               OptionFor("--header-row", path(), "N"))};
  }

  void NameColumns(const Batch& head, size_t header) {
    std::vector<FileColumn> kept;
    std::vector<std::string> unused;
    size_t named = found_.headerless ? table_->width() : 0;
    for (size_t column = named; column < table_->width(); ++column) {
      if (!IsBlank(head.columns[column].At(header).Settle())) named = column + 1;
    }
    std::vector<bool> unnamed;
    for (size_t column = 0; column < table_->width(); ++column) {
      const CellTally& cells = found_.columns[column].cells;
      const bool blank = !found_.headerless && IsBlank(head.columns[column].At(header).Settle());
      if (blank && cells.Total() == 0) {
        unused.push_back(table_->names()[column]);
      } else if (column >= named) {
        const Example& first = *std::ranges::min_element(cells.first, {}, [](const Example& example) {
          return example.line == 0 ? INT64_MAX : example.line;
        });
        throw SurveyProblem{"extra-field", path(), first.line,
                            Format("The field {} lies beyond the header's last column.", Shown(first.value)),
                            OrExclude("Name its column, put the value that holds a separator in quotes")};
      } else {
        kept.push_back(std::move(found_.columns[column]));
        unnamed.push_back(blank || found_.headerless);
      }
    }
    layout()["Unused"] = ListOfTextsInM(unused);
    const PlanRef promoted =
        AsPlan(Evaluate(Format("{}(Table.RemoveColumns(Table.Skip(Source, {}), {}){})",
                               found_.headerless ? "" : "Table.PromoteHeaders", header, layout()["Unused"],
                               found_.headerless ? "" : ", [PromoteAllScalars = true]"),
                        table_));
    for (size_t column = 0; column < kept.size(); ++column) {
      kept[column].name = promoted->names()[column];
      CheckText(kept[column].name, LineOf(head, header, header));
      if (!unnamed[column]) kept[column].label = absl::StripAsciiWhitespace(TrimBlanks(kept[column].name));
    }
    found_.columns = std::move(kept);
  }

  void CheckText(std::string_view text, int64_t line) const {
    if (checks_text_ && absl::StrContains(text, "\uFFFD")) throw Garbled{line, std::string(text)};
  }

  // These two say whether the cell holds anything.
  bool TallyText(CellTally& tally, TextView cell, int64_t line) {
    if (!cell.ascii()) CheckText(cell, line);
    if (cell.empty()) return false;
    const bool tight = absl::ascii_isgraph(cell.view().front()) && absl::ascii_isgraph(cell.view().back());
    const std::string_view text = tight ? cell.view() : TrimBlanks(cell);
    if (text.empty() || std::ranges::find(request_.null_texts, cell.view()) != request_.null_texts.end())
      return false;
    const int64_t numbers = tally.counts[kNumbers];
    judge_.AddText(tally, text, line);
    if (is_json_) tally.quoted_numbers += tally.counts[kNumbers] - numbers;
    return true;
  }

  bool Tally(CellTally& tally, const Lazy& cell, int64_t line) {
    if (cell.is_error()) {
      if (first_error_line_ == 0) first_error_line_ = line;
      return true;
    }
    if (cell.value().Is(Kind::kText)) return TallyText(tally, cell.value().AsText(), line);
    if (!cell.value().IsNull()) CellJudge::AddValue(tally, cell.value(), line);
    return !cell.value().IsNull();
  }

  void TallyRows(size_t begin, size_t end) {
    const Reader reader = ReadSerially(*table_, {table_->AllColumns()});
    int64_t blank_rows = 0;
    size_t position = 0;
    for (std::optional<Batch> batch = reader(); batch && position < end;
         position += batch->rows, batch = reader()) {
      const size_t from = std::min(begin - std::min(begin, position), batch->rows);
      const size_t to = std::min(end - position, batch->rows);
      std::vector<int64_t> lines(batch->rows);
      for (size_t row = from; row < to; ++row) lines[row] = LineOf(*batch, row, position + row);
      std::vector<uint8_t> filled(batch->rows);
      for (size_t column = 0; column < table_->width(); ++column) {
        const Column cells = batch->columns[column].Settle();
        CellTally& tally = found_.columns[column].cells;
        const bool texts = cells.storage() == Storage::kText && cells.vector().states.empty();
        for (size_t row = from; row < to; ++row) {
          if (texts ? TallyText(tally, cells.vector().values<TextView>()[cells.Index(row)], lines[row])
                    : Tally(tally, cells.At(row), lines[row]))
            filled[row] = 1;
        }
      }
      std::optional<size_t> last;
      for (size_t row = from; row < to; ++row) {
        ++(filled[row] != 0 ? found_.file.rows : blank_rows);
        blank_rows_at_end_ = filled[row] != 0 ? 0 : blank_rows_at_end_ + 1;
        if (filled[row] != 0) last = row;
      }
      if (last) last_row_ = {lines[*last], FirstText(*batch, *last)};
    }
    if (blank_rows > 0) Note("empty-rows", Counted(blank_rows, "empty row") + " left out");
    if (first_error_line_ != 0)
      Note("error-cells", Format("an error cell in row {}, which stops a run without --accept error-cells",
                                 first_error_line_));
  }

  Context& context_;
  const SurveyRequest& request_;
  Value content_;
  CellJudge judge_;
  FileFindings found_;
  PlanRef table_;
  bool checks_text_ = false, is_json_ = false;
  Example last_row_;
  int64_t last_short_line_ = 0, blank_rows_at_end_ = 0, first_error_line_ = 0;
};

}  // namespace

FileFindings SurveyFile(Context& context, const SurveyRequest& request, SurveyedFile file,
                        const Value& content) {
  try {
    return FileSurveyor(context, request, file, content).Survey(std::nullopt);
  } catch (const Garbled& garbled) {
    if (const std::optional<int> code_page = AnswerFor(request.code_page, file.path))
      return FileSurveyor(context, request, file, content).Survey(code_page);
    SurveyProblem problem{
        "encoding", file.path, garbled.line,
        Format("The text {} is not UTF-8, and the file does not name its code page.", Shown(garbled.text)),
        Format("Name it, as in {} (Western Europe) or 1250 (Central Europe).",
               OptionFor("--encoding", file.path, "1252"))};
    return {.file = std::move(file), .problems = {std::move(problem)}};
  }
}

bool MatchesFile(const std::string& pattern, const std::string& path) {
  return pattern.empty() || pattern == path || fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

std::string OptionFor(std::string_view option, const std::string& path, std::string_view value) {
  return Format("{} {}", option, ShellWord(Format("{}={}", path, value)));
}

std::string Shown(std::string_view text) { return Format("\"{}\"", Shorten(Printable(text), kShownWidth)); }

}  // namespace pqflow::combine
