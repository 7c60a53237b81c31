// A step is written only if some file needs it, and a setting is looked up only if it varies.
#include "dataflow/combine/mashup.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <set>

#include "syntax/parser.h"
#include "value/format.h"

namespace pqflow::combine {
namespace {

using syntax::QuoteIdentifier;
using syntax::QuoteText;

// A `let` whose steps each build on the one before.
class Steps {
 public:
  Steps(std::string text, std::string last) : text_(std::move(text)), last_(std::move(last)) {}

  void Add(std::string_view name, std::string_view function, std::string_view arguments) {
    Define(name, Format("{}({}, {})", function, last_, arguments));
  }
  void Define(std::string_view name, std::string_view expression) {
    last_ = QuoteIdentifier(name);
    text_ += Format(",\n  {} = {}", last_, expression);
  }
  const std::string& last() const { return last_; }
  std::string Finish(std::string_view result) const { return Format("let\n{}\nin\n  {}", text_, result); }

 private:
  std::string text_;
  std::string last_;
};

std::string Lines(std::string_view open, const std::vector<std::string>& items, std::string_view close) {
  return Format("{}\n  {}\n{}", open, absl::StrJoin(items, ",\n  "), close);
}

class MashupWriter {
 public:
  explicit MashupWriter(const FolderSurvey& survey) : survey_(survey) {
    for (const SurveyedFile& file : survey.files) {
      formats_.insert(file.format);
      for (const auto& [name, value] : file.layout) {
        if (value != survey.usual.at(name)) varying_.insert(name);
      }
    }
    while (std::ranges::find(survey.columns, key_, &SurveyedColumn::name) != survey.columns.end())
      key_ += "_";
  }

  // With no other query to refer to.
  std::string OneFile() {
    std::vector<std::string> names;
    names.reserve(survey_.columns.size());
    for (const SurveyedColumn& column : survey_.columns) names.push_back(column.name);
    column_names_ = ListOfTextsInM(names);
    column_types_ = Format("{{{}}}", absl::StrJoin(TypePairs(), ", "));
    content_ = Format("File.Contents({})", QuoteText(survey_.folder));
    std::string unused;
    const Steps steps = ReadingSteps(unused);
    return steps.Finish(steps.last());
  }

  std::vector<MashupQuery> Queries(const std::string& name) const {
    std::vector<MashupQuery> queries{
        {"Source folder", "",
         QuoteText(survey_.folder) +
             R"( meta [IsParameterQuery = true, IsParameterQueryRequired = true, Type = type text])"},
        {"Column types", "", Lines("{", TypePairs(), "}")}};
    if (!varying_.empty()) {
      std::vector<std::string> odd;
      for (const SurveyedFile& file : survey_.files) {
        if (const std::string own = LayoutRecord(file.layout, true); own != "[]")
          odd.push_back(Format("#{} = {}", QuoteText(file.path), own));
      }
      queries.push_back(
          {"Usual layout", "How most files are read, and any new one.", LayoutRecord(survey_.usual, false)});
      queries.push_back({"Odd files", "What differs from that, by path.", Lines("[", odd, "]")});
    }
    queries.push_back({"Transform file", "", TransformFile()});
    queries.push_back({name, "", Output()});
    return queries;
  }

 private:
  std::vector<std::string> TypePairs() const {
    std::vector<std::string> types;
    types.reserve(survey_.columns.size());
    for (const SurveyedColumn& column : survey_.columns)
      types.push_back(Format("{{{}, {}}}", QuoteText(column.name), column.type));
    return types;
  }

  std::string LayoutRecord(const FileLayout& layout, bool only_unusual) const {
    std::vector<std::string> fields;
    for (const auto& [name, value] : layout) {
      if (varying_.contains(name) && (!only_unusual || value != survey_.usual.at(name)))
        fields.push_back(Format("{} = {}", name, value));
    }
    return Format("[{}]", absl::StrJoin(fields, ", "));
  }

  std::string Setting(const std::string& name) const {
    return varying_.contains(name) ? Format("layout[{}]", name) : survey_.usual.at(name);
  }
  bool Needs(const std::string& name, std::string_view idle) const {
    return survey_.usual.contains(name) && Setting(name) != idle;
  }

  std::string Source() const {
    std::string source;
    for (const FileFormat format : formats_) {
      if (formats_.size() > 1) source += source.empty() ? "\n    " : "\n    else ";
      if (format != *formats_.rbegin())
        source += Format("if layout[Format] = \"{}\" then ", FormatName(format));
      source += ReadExpression(format, [this](const std::string& name) { return Setting(name); }, content_);
    }
    return source;
  }

  void AddConversions(Steps& steps) const {
    std::vector<std::string> temporal;
    std::vector<std::string> nested;
    for (const SurveyedColumn& column : survey_.columns) {
      if (column.temporal) temporal.push_back(Format("{{{}, {}}}", QuoteText(column.name), column.type));
      if (column.nested) nested.push_back(Format("{{{}, AsJson}}", QuoteText(column.name)));
    }
    for (size_t index = 0; index < survey_.null_texts.size(); ++index) {
      steps.Add(
          Format("Replaced null text {}", index + 1), "Table.ReplaceValue",
          Format("{}, null, Replacer.ReplaceValue, {}", QuoteText(survey_.null_texts[index]), column_names_));
    }
    if (!nested.empty()) {
      const std::string before = steps.last();
      steps.Define(
          "AsJson",
          "each if _ is record or _ is list or _ is table then Text.FromBinary(Json.FromValue(_)) else _");
      steps.Define("Nested as text",
                   Format("Table.TransformColumns({}, {{{}}})", before, absl::StrJoin(nested, ", ")));
    }
    if (!temporal.empty() && Setting("Dates") != Setting("Numbers"))
      steps.Add("Read dates", "Table.TransformColumnTypes",
                Format("{{{}}}, {}", absl::StrJoin(temporal, ", "), Setting("Dates")));
    steps.Add("Changed types", "Table.TransformColumnTypes",
              Format("{}, {}", column_types_, Setting("Numbers")));
  }

  // `body` becomes the step that has the rows below the title.
  Steps ReadingSteps(std::string& body) const {
    Steps steps("  Source = " + Source(), "Source");
    if (Needs("TitleRows", "0")) steps.Add("Removed title", "Table.Skip", Setting("TitleRows"));
    body = steps.last();
    if (Needs("FooterRows", "0")) steps.Add("Removed footer", "Table.RemoveLastN", Setting("FooterRows"));
    if (Needs("Unused", "{}")) steps.Add("Removed unused columns", "Table.RemoveColumns", Setting("Unused"));
    if (Needs("Header", "false")) {
      const std::string promoted =
          Format("Table.PromoteHeaders({}, [PromoteAllScalars = true])", steps.last());
      steps.Define("Promoted headers",
                   varying_.contains("Header")
                       ? Format("if layout[Header] then {} else {}", promoted, steps.last())
                       : promoted);
    }
    if (Needs("Renames", "{}")) steps.Add("Renamed columns", "Table.RenameColumns", Setting("Renames"));
    // Any JSON file may lack a key that is optional.
    const bool keyed = formats_.contains(FileFormat::kJson) || formats_.contains(FileFormat::kJsonLines);
    if (keyed || Needs("Missing", "{}")) {
      steps.Add("Added missing columns", "Table.SelectColumns",
                Format("List.Union({{Table.ColumnNames({}), {}}}), MissingField.UseNull", steps.last(),
                       keyed ? column_names_ : Setting("Missing")));
    }
    if (Needs("Trim", "false")) {
      const std::string trimmed = Format("Table.TransformColumns({}, {{}}, Text.TrimStart)", steps.last());
      steps.Define("Trimmed", varying_.contains("Trim")
                                  ? Format("if layout[Trim] then {} else {}", trimmed, steps.last())
                                  : trimmed);
    }
    AddConversions(steps);
    return steps;
  }

  std::string TransformFile() const {
    std::string body;
    Steps steps = ReadingSteps(body);
    // In CSV a new column is a field too many, so the header holds errors and seems to lack every name.
    std::string header_error_or;
    if (formats_.contains(FileFormat::kCsv) && Needs("Header", "false")) {
      header_error_or = Format("(try {}{{0}}?[Column1]?)[Error]? ?? ", body);
      steps.Define("Checked header", Format("try {} catch (e) => error {}e", steps.last(), header_error_or));
    }
    if (formats_ != std::set{FileFormat::kCsv}) {
      const std::string typed = steps.last();
      steps.Define("New columns",
                   Format("List.RemoveItems(Table.ColumnNames({}), {})", typed, column_names_));
      steps.Define(
          "Checked",
          Format(
              R"(if List.IsEmpty(#"New columns") then {} else error {}"New columns: " & Text.Combine(#"New columns", ", "))",
              typed, header_error_or));
    }
    const bool empty_files =
        std::ranges::any_of(survey_.files, [](const SurveyedFile& file) { return file.rows == 0; });
    return Format(
        "(content as binary{}) => {}", varying_.empty() ? "" : ", layout as record",
        steps.Finish(empty_files ? Format("if Table.IsEmpty({}) then null else {}", body, steps.last())
                                 : steps.last()));
  }

  // Testing one well-filled column first keeps the test of all of them off the usual row.
  std::string HasData() const {
    const SurveyedColumn& best = *std::ranges::max_element(
        survey_.columns, {},
        [](const SurveyedColumn& column) { return std::pair(column.values, column.type != "type text"); });
    const std::string field = Format("[{}]", QuoteIdentifier(best.name));
    return Format(
        "each try {}\n    or List.MatchesAny(List.Skip(Record.ToList(_)), each Text.Trim(Text.From(_ ?? "
        "\"\")) <> \"\") otherwise true",
        best.type == "type text" ? Format(R"(Text.Trim({} ?? "") <> "")", field) : field + " <> null");
  }

  std::string Output() const {
    const std::string key = QuoteText(key_);
    const std::string path = Format("[{}]", QuoteIdentifier(key_));
    Steps steps(ListingSteps(absl::StrContains(survey_.folder, "://"), R"(#"Source folder")", key_),
                "Visible");
    if (!survey_.other_extensions.empty()) {
      steps.Add("Removed other formats", "Table.SelectRows",
                Format("each not List.Contains({}, Text.Lower([Extension]))",
                       ListOfTextsInM(survey_.other_extensions)));
    }
    if (!survey_.excluded.empty())
      steps.Add("Excluded files", "Table.SelectRows",
                Format("each not List.Contains({}, {})", ListOfTextsInM(survey_.excluded), path));
    steps.Add("Partitioned", "Table.ReplacePartitionKey", Format("{{{}}}", key));
    steps.Add("Read files", "Table.AddColumn",
              Format(R"m("Rows", each try #"Transform file"([Content]{})
    catch (e) => error Error.Record(e[Reason], {} & ": " & e[Message] & " (If the file is sound, run pqflow combine again.)"))m",
                     varying_.empty()
                         ? ""
                         : Format(R"(, #"Usual layout" & Record.FieldOrDefault(#"Odd files", {}, []))", path),
                     path));
    steps.Define("Expanded",
                 Format(R"(Table.ExpandTableColumn(Table.SelectColumns({}, {{{}, "Rows"}}), "Rows", {}))",
                        steps.last(), key, column_names_));
    steps.Add("Declared types", "Table.TransformColumnTypes", R"(#"Column types")");
    if (formats_ != std::set{FileFormat::kParquet} ||
        std::ranges::any_of(survey_.files, [](const SurveyedFile& file) { return file.rows == 0; }))
      steps.Add("Removed empty rows", "Table.SelectRows", HasData());
    return steps.Finish(steps.last());
  }

  const FolderSurvey& survey_;
  std::set<FileFormat> formats_;
  std::set<std::string> varying_;
  std::string key_ = "Source.Name";
  std::string content_ = "content";
  std::string column_types_ = R"(#"Column types")";
  std::string column_names_ = R"(List.Transform(#"Column types", each _{0}))";
};

}  // namespace

std::string_view FormatName(FileFormat format) {
  return std::array{"CSV", "Excel", "JSON", "JSON Lines", "Parquet"}[static_cast<size_t>(format)];
}

std::string ListOfTextsInM(const std::vector<std::string>& texts) {
  return Format("{{{}}}", absl::StrJoin(texts, ", ", [](std::string* out, const std::string& text) {
                  *out += QuoteText(text);
                }));
}

std::string ListingSteps(bool is_address, std::string_view folder, std::string_view key) {
  return Format(R"m(  Source = {0}({1}),
  Root = Value.Metadata(Value.Type(Source))[FileSystemTable.RootPath]? ?? {1},
  #"Added path" = Table.AddColumn(Source, {2}, each Text.TrimStart(Text.Replace(Text.Middle([Folder Path] & [Name], Text.Length(Root)), "\", "/"), "/"), type text),
  Visible = Table.SelectRows(#"Added path", each [Attributes]?[Hidden]? <> true and not Text.StartsWith([Name], "~$") and not Text.Contains("/" & [{3}], "/.")))m",
                is_address ? "AzureStorage.DataLake" : "Folder.Files", folder, QuoteText(key),
                QuoteIdentifier(key));
}

std::string OpenWorkbook(std::string_view content) {
  return Format("Excel.Workbook({}, [DelayTypes = true, InferSheetDimensions = true])", content);
}

std::string ReadExpression(FileFormat format, const std::function<std::string(const std::string&)>& setting,
                           std::string_view content) {
  if (format == FileFormat::kParquet) return Format("Parquet.Document({})", content);
  if (format == FileFormat::kExcel)
    return Format("{}{{[Item = {}, Kind = \"Sheet\"]}}[Data]", OpenWorkbook(content), setting("Sheet"));
  const std::string encoding = setting("Encoding");
  if (format == FileFormat::kCsv) {
    return Format(
        "Csv.Document({}, [Delimiter = {}, Columns = {}, Encoding = {}, QuoteStyle = QuoteStyle.Csv, "
        "ExtraValues = ExtraValues.Error])",
        content, setting("Delimiter"), setting("Fields"), encoding);
  }
  std::string records;
  if (format == FileFormat::kJsonLines) {
    records = Format(
        R"(List.Transform(List.Select(Lines.FromBinary({}, null, null, {}), each Text.Trim(_) <> ""), Json.Document))",
        content, encoding);
  } else {
    records = Format("Json.Document({}, {})", content, encoding);
    if (const std::string find = setting("Records"); find != "(each _)")
      records = Format("{}({})", find, records);
  }
  return Format(
      "let Records = List.Buffer({})\n    in Table.FromRecords(Records, "
      "List.Distinct(List.Combine(List.Transform(Records, Record.FieldNames))), MissingField.UseNull)",
      records);
}

std::vector<MashupQuery> MashupQueries(const FolderSurvey& survey, const std::string& name) {
  return MashupWriter(survey).Queries(name);
}

MashupQuery FileQuery(const FolderSurvey& survey, const std::string& name) {
  return {.name = name, .expression = MashupWriter(survey).OneFile()};
}

std::string SectionOf(const std::vector<MashupQuery>& queries) {
  std::string section = "section Section1;\n";
  for (const MashupQuery& query : queries) {
    section += Format("\n{}shared {} = {};\n", query.comment.empty() ? "" : Format("// {}\n", query.comment),
                      QuoteIdentifier(query.name), query.expression);
  }
  return section;
}

}  // namespace pqflow::combine
