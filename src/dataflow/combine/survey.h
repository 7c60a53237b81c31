// dataflow/combine/survey.h: what the files of a folder hold, which of them differ from the rest, and how.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "dataflow/options.h"

namespace pqflow {

// An answer to what a file leaves open. The last one that matches a file counts.
template <class T>
struct ForFiles {
  std::string pattern;  // A path below the folder, or a shell pattern. If empty, every file.
  T value;
};

struct SurveyRequest {
  std::string folder;    // A path or a data lake address.
  bool is_file = false;  // `folder` is then the one file to read.
  // These three apply only to files that do not show the answer themselves.
  std::vector<ForFiles<int>> code_page;
  std::vector<ForFiles<bool>> day_first, decimal_comma;

  std::vector<ForFiles<std::string>> delimiter, sheet;
  std::vector<ForFiles<int>> header_row;  // From 1; 0 if there is none.
  std::vector<ForFiles<int>> footer_rows;
  std::vector<std::string> excluded;  // Patterns, as above.
  std::vector<std::string> text_columns;
  std::vector<std::string> null_texts;
};

enum class FileFormat : uint8_t { kCsv, kExcel, kJson, kJsonLines, kParquet };

// How a file is read: each setting that concerns it, as M source.
using FileLayout = std::map<std::string, std::string>;

struct FileDifference {
  std::string kind;  // A fixed word, such as "delimiter".
  std::string text;
};

struct SurveyedFile {
  std::string path;  // Below the folder, with `/`.
  FileFormat format = FileFormat::kCsv;
  int64_t rows = 0;  // Not counting empty ones.
  FileLayout layout;
  std::vector<FileDifference> differences;
};

// Why a file cannot be combined without a guess or a loss.
struct SurveyProblem {
  std::string kind;
  std::string file;
  int64_t line = 0;  // Or row. Zero if it concerns the whole file.
  std::string cause;
  std::string remedy;
};

struct SurveyedColumn {
  std::string name;
  std::string type = "type text";  // As M source.
  bool temporal = false;
  bool nested = false;  // It holds records or lists, which become JSON text.
  int64_t values = 0;   // Zero if they were not counted.
};

struct FolderSurvey {
  std::string folder;  // As the M spells it.
  std::vector<SurveyedFile> files;
  std::vector<SurveyedColumn> columns;  // Of the files that could be read.
  FileLayout usual;                     // The commonest value of each setting.
  std::vector<std::string> null_texts;
  std::vector<std::string> excluded;          // Files that the request left out.
  std::vector<std::string> other_files;       // Those of no known format,
  std::vector<std::string> other_extensions;  // and their extensions, in lower case.
  std::vector<SurveyProblem> problems;
};

// Reads every row of every file, in parallel, and writes nothing. Throws a Failure or a UsageError if the
// folder cannot be listed or has no file to combine.
FolderSurvey SurveyFolder(const SurveyRequest& request, const Options& options);

}  // namespace pqflow
