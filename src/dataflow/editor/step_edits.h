// dataflow/editor/step_edits.h: changes to one query's steps. Each gives the section's new text.
#pragma once

#include <string>

#include "dataflow/editor/code.h"

namespace pqflow::editor {

struct StepPlace {
  std::string mashup;
  std::string query;
  std::string step;
};

// Later steps that used `after.step` use the new one. `name` gets a number if it is taken.
std::string AddStep(const StepPlace& after, std::string& name, const Code& code);
std::string SetStep(const StepPlace& place, const Code& code);
std::string RenameStep(const StepPlace& place, const std::string& name);
// Steps that used it use its input.
std::string DeleteStep(const StepPlace& place);
// The step changes places with the next one, in the text and in the flow of rows.
std::string MoveStepDown(const StepPlace& place);

// The section with this step as its query's result. With `as_editor`, no step is skipped as only for
// previews. Every step stays on its line.
std::string EndingAtStep(const StepPlace& place, bool as_editor);

}  // namespace pqflow::editor
