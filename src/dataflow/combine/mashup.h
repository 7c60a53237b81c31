// dataflow/combine/mashup.h: the M that combines a surveyed folder. The survey reads through the same M.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dataflow/combine/survey.h"

namespace pqflow::combine {

std::string_view FormatName(FileFormat format);
std::string ListOfTextsInM(const std::vector<std::string>& texts);

// Steps of a `let`, of which `Visible` lists the files below the text `folder`, with their paths in `key`.
std::string ListingSteps(bool is_address, std::string_view folder, std::string_view key);
std::string OpenWorkbook(std::string_view content);
// The table in the binary that the M `content` gives. `setting` gives M for a field of the file's layout.
std::string ReadExpression(FileFormat format, const std::function<std::string(const std::string&)>& setting,
                           std::string_view content = "content");

struct MashupQuery {
  std::string name;
  std::string comment;
  std::string expression;
};
// The last is the output, and is called `name`.
std::vector<MashupQuery> MashupQueries(const FolderSurvey& survey, const std::string& name);
// For the survey of one file: a query that reads it.
MashupQuery FileQuery(const FolderSurvey& survey, const std::string& name);
std::string SectionOf(const std::vector<MashupQuery>& queries);

}  // namespace pqflow::combine
