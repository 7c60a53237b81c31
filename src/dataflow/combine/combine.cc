#include "dataflow/combine/combine.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <nlohmann/json.hpp>

#include "dataflow/combine/mashup.h"
#include "dataflow/containers/containers.h"
#include "dataflow/display.h"
#include "dataflow/failure.h"
#include "dataflow/indented_json.h"
#include "storage/uuid.h"

namespace pqflow {
namespace {

using Json = nlohmann::ordered_json;

// Fit for a table, and without the space or dot that every other name in the M has.
std::string QueryName(const std::string& path) {
  std::string name = Stem(FileName(path));
  for (char& c : name) {
    if (absl::ascii_isascii(c) && !absl::ascii_isalnum(c)) c = '_';
  }
  return name.empty() ? "Combined" : name;
}

void Replace(const std::string& path, std::string_view text) {
  const std::string partial = Format("{}.{}", path, RandomUuid());
  LocalStore().CreateIfAbsent(partial, text);
  LocalStore().Rename(partial, path);
}

}  // namespace

std::string CombinedDataflowPath(const CombineRequest& request) {
  const std::string& folder = request.survey.folder;
  std::string path = request.to;
  if (path.empty()) {
    const std::string last = FileName(folder);
    path = last.substr(last.find_last_of('\\') + 1) + ".Dataflow";
  }
  if (LiesInside({.path = path}, {.path = folder}))
    throw UsageError(
        Format("'{}' would lie among the files that it combines. Choose another place with --to.", path));
  if (!request.replace && Exists(Join(path, "mashup.pq")))
    throw UsageError(
        Format("'{}' exists. Pass --replace to write over it, or choose another place with --to.", path));
  return path;
}

void SaveCombinedDataflow(const FolderSurvey& survey, const std::string& path) {
  const std::string name = QueryName(path);
  const std::vector<combine::MashupQuery> queries = combine::MashupQueries(survey, name);
  Definition definition{.name = name};
  std::vector<std::string> names;
  for (const combine::MashupQuery& query : queries) {
    names.push_back(query.name);
    if (query.name != name) definition.unstaged_queries.insert(query.name);
  }
  RunGuarded([&] {
    // Fabric knows an item by its logical id, so that stays.
    LocalStore().CreateIfAbsent(Join(path, ".platform"), NewPlatformFile(name));
    Replace(Join(path, "queryMetadata.json"), NewMetadataFile(definition, names));
    Replace(Join(path, "mashup.pq"), combine::SectionOf(queries));
  });
}

std::string SurveyAsText(const FolderSurvey& survey, const std::string& dataflow) {
  int64_t rows = 0;
  std::string odd;
  for (const SurveyedFile& file : survey.files) {
    rows += file.rows;
    if (file.differences.empty()) continue;
    odd +=
        Format("  {}: {}\n", Printable(file.path),
               absl::StrJoin(file.differences, "; ", [](std::string* out, const FileDifference& difference) {
                 *out += Printable(difference.text);
               }));
  }
  std::string text =
      Format("{}, {}\n", Counted(static_cast<int64_t>(survey.files.size()), "file"), Counted(rows, "row"));
  for (const SurveyedColumn& column : survey.columns)
    text += Format("  {}: {}\n", Printable(column.name), column.type);
  if (!odd.empty()) text += "Files that differ:\n" + odd;
  if (!survey.excluded.empty()) text += Format("Excluded: {}\n", Printable(CommaSeparated(survey.excluded)));
  if (!survey.other_files.empty())
    text += Format("Left out, of no known format: {}\n", Printable(CommaSeparated(survey.other_files)));
  return text +
         Format("Wrote {}. Next: pqflow run {}\n", Printable(dataflow), Printable(ShellWord(dataflow)));
}

std::string ProblemsAsText(const FolderSurvey& survey) {
  std::string text;
  for (const SurveyProblem& problem : survey.problems) {
    text += Format("{}{}: {}\n  {}\n", Printable(problem.file),
                   problem.line == 0 ? "" : Format(", line {}", problem.line), Printable(problem.cause),
                   Printable(problem.remedy));
  }
  return text + "Nothing was written.";
}

std::string SurveyAsJson(const FolderSurvey& survey, const std::string& dataflow) {
  Json json{{"folder", survey.folder},     {"dataflow", dataflow.empty() ? Json() : Json(dataflow)},
            {"columns", Json::array()},    {"files", Json::array()},
            {"excluded", survey.excluded}, {"other_files", survey.other_files},
            {"problems", Json::array()}};
  for (const SurveyedColumn& column : survey.columns)
    json["columns"].push_back({{"name", column.name}, {"type", column.type}});
  for (const SurveyedFile& file : survey.files) {
    Json differences = Json::array();
    for (const FileDifference& difference : file.differences)
      differences.push_back({{"kind", difference.kind}, {"text", difference.text}});
    json["files"].push_back({{"path", file.path},
                             {"format", combine::FormatName(file.format)},
                             {"rows", file.rows},
                             {"differences", differences}});
  }
  for (const SurveyProblem& problem : survey.problems) {
    json["problems"].push_back({{"kind", problem.kind},
                                {"file", problem.file},
                                {"line", problem.line == 0 ? Json() : Json(problem.line)},
                                {"cause", problem.cause},
                                {"remedy", problem.remedy}});
  }
  return IndentedJson(json);
}

}  // namespace pqflow
