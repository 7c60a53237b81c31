// dataflow/combine/combine.h: saving the dataflow that combines a surveyed folder, and showing the survey.
#pragma once

#include <string>

#include "dataflow/combine/survey.h"

namespace pqflow {

struct CombineRequest {
  SurveyRequest survey;
  std::string to;  // If empty, the folder's name with `.Dataflow`, in the current folder.
  bool replace = false;
};

// Where the dataflow goes. Throws a UsageError if that is taken, or among the files to combine.
std::string CombinedDataflowPath(const CombineRequest& request);
// For a survey without problems. Throws a Failure.
void SaveCombinedDataflow(const FolderSurvey& survey, const std::string& path);

// `dataflow` is where it was saved; for JSON, empty if it was not.
std::string SurveyAsText(const FolderSurvey& survey, const std::string& dataflow);
std::string SurveyAsJson(const FolderSurvey& survey, const std::string& dataflow);
std::string ProblemsAsText(const FolderSurvey& survey);

}  // namespace pqflow
