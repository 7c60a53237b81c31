#include "server/edits.h"

#include "dataflow/editor/query_edits.h"
#include "dataflow/editor/step_edits.h"
#include "dataflow/failure.h"

namespace pqflow::editor {

NLOHMANN_JSON_SERIALIZE_ENUM(CodePart::Kind, {{CodePart::Kind::kText, "text"},
                                              {CodePart::Kind::kSyntax, "syntax"},
                                              {CodePart::Kind::kName, "name"},
                                              {CodePart::Kind::kField, "field"},
                                              {CodePart::Kind::kValue, "value"},
                                              {CodePart::Kind::kFormula, "formula"},
                                              {CodePart::Kind::kPrevious, "previous"}})
NLOHMANN_JSON_SERIALIZE_ENUM(QueryRole, {{QueryRole::kStaged, "staged"},
                                         {QueryRole::kHelper, "helper"},
                                         {QueryRole::kDestination, "destination"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CodePart, kind, text, type)

}  // namespace pqflow::editor

namespace pqflow::server {
namespace {

template <class T>
std::optional<T> IfGiven(const Json& edit, const char* field) {
  return edit.contains(field) ? std::optional(edit[field].get<T>()) : std::nullopt;
}

// Gives the name of what it made, if anything. An edit that names no query is of `made`.
std::string ApplyEdit(editor::Draft& draft, const Json& edit, const std::string& made) {
  if (draft.read_only) throw UsageError("This file is read-only here. Use Save as dataflow to edit a copy.");
  const std::string verb = edit.at("verb");
  const std::string query = edit.value("query", made);
  const editor::StepPlace place{draft.mashup, query, edit.value("step", "")};
  const editor::Code code = edit.value("code", editor::Code());
  std::string name = edit.value("name", "");

  if (verb == "add_query") return AddQuery(draft, name, code, edit.at("role"));
  if (verb == "import") return ImportQueries(draft, edit.at("section"), name);
  if (verb == "add_step") {
    draft.mashup = AddStep(place, name, code);
    return name;
  }
  if (verb == "set_step") {
    draft.mashup = SetStep(place, code);
  } else if (verb == "rename_step") {
    draft.mashup = RenameStep(place, name);
  } else if (verb == "delete_step") {
    draft.mashup = DeleteStep(place);
  } else if (verb == "move_step_down") {
    draft.mashup = MoveStepDown(place);
  } else if (verb == "set_query") {
    SetQuery(draft, query, code);
  } else if (verb == "set_parameter") {
    SetParameter(draft, query, code, edit.value("type", editor::Code()));
  } else if (verb == "rename_query") {
    RenameQuery(draft, query, name);
  } else if (verb == "delete_query") {
    DeleteQuery(draft, query);
  } else if (verb == "set_attribute") {
    draft.mashup = editor::SetAttribute(draft.mashup, query, name, code.empty() ? "" : Spell(code));
  } else if (verb == "set_staging") {
    SetStaging(draft, query, edit.at("staged"));
  } else if (verb == "set_options") {
    SetOptions(draft, {IfGiven<std::string>(edit, "culture"), IfGiven<bool>(edit, "partitioned"),
                       IfGiven<bool>(edit, "modern"), IfGiven<bool>(edit, "fast_copy")});
  } else if (verb == "set_mashup") {
    draft.mashup = edit.at("text");
  } else {
    throw UsageError(Format("'{}' is not an edit.", verb));
  }
  return {};
}

}  // namespace

std::string ApplyEdits(editor::Draft& draft, const Json& edits) {
  std::string made;
  for (const Json& edit : edits) {
    const std::string before = draft.mashup;
    if (std::string name = ApplyEdit(draft, edit, made); !name.empty()) made = std::move(name);
    // The text before that one need not parse.
    if (edit["verb"] != "set_mashup") UpdateBoundFunctions(draft, before);
  }
  return made;
}

}  // namespace pqflow::server
