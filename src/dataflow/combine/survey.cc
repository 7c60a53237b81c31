#include "dataflow/combine/survey.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>

#include "dataflow/combine/mashup.h"
#include "dataflow/combine/reconcile.h"
#include "dataflow/containers/paths.h"
#include "dataflow/session.h"
#include "eval/evaluate.h"
#include "syntax/parser.h"
#include "value/list.h"
#include "value/record.h"

namespace pqflow {
namespace {

using combine::FileFindings;

// Spreadsheets that cannot be read count as Excel, so that they are refused and not passed over.
std::optional<FileFormat> FormatOf(const std::string& extension) {
  using enum FileFormat;
  static const std::map<std::string, FileFormat> kFormats{
      {".csv", kCsv},         {".tsv", kCsv},          {".tab", kCsv},        {".psv", kCsv},
      {".txt", kCsv},         {".dat", kCsv},          {".xlsx", kExcel},     {".xlsm", kExcel},
      {".xls", kExcel},       {".xlsb", kExcel},       {".ods", kExcel},      {".json", kJson},
      {".jsonl", kJsonLines}, {".ndjson", kJsonLines}, {".parquet", kParquet}};
  const auto found = kFormats.find(extension);
  return found == kFormats.end() ? std::nullopt : std::optional(found->second);
}

// A dataflow is run from anywhere, so a folder on this machine is named in full.
std::string FolderInM(const std::string& folder) {
  if (absl::StrContains(folder, "://") && folder.find_first_of("?@") != std::string::npos)
    throw UsageError("The address would be saved in the M. Give it without a query or a password.");
  std::error_code missing;
  const std::filesystem::path full = std::filesystem::absolute(folder).lexically_normal();
  return std::filesystem::exists(full, missing) ? full.string() : folder;
}

// Adds the files to the survey, and gives the content of each that is to be read.
std::vector<Value> ListFiles(Context& context, const SurveyRequest& request, FolderSurvey& survey) {
  const std::string name = FileName(survey.folder);
  const std::string listing =
      request.is_file
          ? Format("{{[Path = {}, Extension = Text.Lower({}), Content = File.Contents({})]}}",
                   syntax::QuoteText(name),
                   syntax::QuoteText(std::filesystem::path(name).extension().string()),
                   syntax::QuoteText(survey.folder))
          : Format(
                "let {} in Table.ToRecords(Table.TransformColumns(Visible, {{\"Extension\", Text.Lower}}))",
                combine::ListingSteps(absl::StrContains(survey.folder, "://"),
                                      syntax::QuoteText(survey.folder), "Path"));
  std::vector<Value> contents;
  std::set<std::string> other_extensions;
  for (const Value& row :
       EvaluateExpression(context, ParseDocument({"combine", listing})).AsList().Values()) {
    const std::string path = row.AsRecord().Get("Path").AsString();
    const std::string extension = row.AsRecord().Get("Extension").AsString();
    const std::optional<FileFormat> format = FormatOf(extension);
    if (!format) {
      survey.other_files.push_back(path);
      other_extensions.insert(extension);
    } else if (std::ranges::any_of(request.excluded, [&](const std::string& pattern) {
                 return combine::MatchesFile(pattern, path);
               })) {
      survey.excluded.push_back(path);
    } else {
      survey.files.push_back({.path = path, .format = *format});
      contents.push_back(row.AsRecord().Get("Content"));
    }
  }
  survey.other_extensions.assign(other_extensions.begin(), other_extensions.end());
  return contents;
}

// A workbook with several sheets is read from the one that all the other workbooks use.
void FollowUsualSheet(Context& context, SurveyRequest request, const std::vector<Value>& contents,
                      std::vector<FileFindings>& findings) {
  std::set<std::string> sheets;
  for (const FileFindings& file : findings) {
    if (!file.sheet.empty()) sheets.insert(file.sheet);
  }
  if (sheets.size() != 1 || !request.sheet.empty()) return;
  request.sheet = {{.value = *sheets.begin()}};
  for (size_t index = 0; index < findings.size(); ++index) {
    FileFindings& file = findings[index];
    if (file.file.format == FileFormat::kExcel && file.sheet.empty())
      file = combine::SurveyFile(context, request, file.file, contents[index]);
  }
}

// Steps that one format needs must leave the files of another alone.
void CompleteLayout(SurveyedFile& file) {
  file.layout.emplace("Trim", "false");
  if (file.format == FileFormat::kCsv || file.format == FileFormat::kExcel) return;
  file.layout.insert({{"TitleRows", "0"}, {"FooterRows", "0"}, {"Header", "false"}, {"Unused", "{}"}});
}

FileLayout UsualLayout(const std::vector<SurveyedFile>& files) {
  FileLayout usual;
  std::map<std::pair<std::string, std::string>, size_t> votes;
  for (const SurveyedFile& file : files) {
    for (const auto& [name, value] : file.layout) {
      // An empty file shows little.
      const size_t count = votes[{name, value}] += file.rows > 0 ? files.size() : 1;
      std::string& best = usual.try_emplace(name, value).first->second;
      if (count > votes[{name, best}]) best = value;
    }
  }
  return usual;
}

void DescribeLayout(SurveyedFile& file, const FileLayout& usual) {
  struct Wording {
    const char *setting, *kind, *words;
  };
  constexpr std::array kWordings{Wording{"Format", "format", "format"},
                                 Wording{"Delimiter", "delimiter", "delimiter"},
                                 Wording{"Encoding", "encoding", "code page"},
                                 Wording{"Sheet", "sheet", "sheet"},
                                 Wording{"Renames", "header-spelling", "renamed columns"},
                                 Wording{"Unused", "unused-columns", "unused columns"},
                                 Wording{"FooterRows", "footer", "footer rows:"},
                                 Wording{"Numbers", "numbers", "numbers as in"},
                                 Wording{"Dates", "dates", "dates as in"}};
  if (file.rows == 0) file.differences.push_back({"no-rows", "no rows"});
  for (const Wording& wording : kWordings) {
    const auto own = file.layout.find(wording.setting);
    if (own != file.layout.end() && own->second != usual.at(own->first))
      file.differences.push_back({wording.kind, Format("{} {}", wording.words, own->second)});
  }
}

}  // namespace

FolderSurvey SurveyFolder(const SurveyRequest& request, const Options& options) {
  FolderSurvey survey{.folder = FolderInM(request.folder), .null_texts = request.null_texts};
  Session session(DefinitionFromText("null"), options);
  Context& context = session.context();
  session.Guard([&] {
    const std::vector<Value> contents = ListFiles(context, request, survey);
    std::vector<FileFindings> findings(contents.size());
    std::atomic<size_t> next{0};
    RunOnThreads(context.settings.threads, [&](size_t /*thread*/) {
      for (size_t index = next++; index < contents.size(); index = next++)
        findings[index] = combine::SurveyFile(context, request, survey.files[index], contents[index]);
    });
    FollowUsualSheet(context, request, contents, findings);
    combine::Reconcile(context, request, findings, survey);
    for (size_t index = 0; index < findings.size(); ++index) {
      CompleteLayout(survey.files[index] = std::move(findings[index].file));
      std::ranges::move(findings[index].problems, std::back_inserter(survey.problems));
    }
    if (survey.columns.empty() && survey.problems.empty()) {
      throw DefinitionFault(
          Format("'{}' has no CSV, Excel, JSON or Parquet file with a table in it.", request.folder),
          "A file's format is taken from its extension, and hidden files are left out.");
    }
  });
  survey.usual = UsualLayout(survey.files);
  std::set<std::string> troubled;
  for (const SurveyProblem& problem : survey.problems) troubled.insert(problem.file);
  for (SurveyedFile& file : survey.files) {
    if (!troubled.contains(file.path)) DescribeLayout(file, survey.usual);
  }
  return survey;
}

}  // namespace pqflow
