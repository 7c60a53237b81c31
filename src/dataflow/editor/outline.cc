#include "dataflow/editor/outline.h"

#include <algorithm>

#include "dataflow/editor/mashup_text.h"
#include "dataflow/mentions.h"
#include "dataflow/outputs.h"
#include "dataflow/parameters.h"
#include "format/json/json_writer.h"
#include "syntax/parser.h"

namespace pqflow::editor {
namespace {

using syntax::Entry;
using syntax::Node;
using syntax::NodeKind;

std::map<std::string, std::string> NavigationKeys(const Node& query) {
  std::map<std::string, std::string> keys;
  const auto note = [&](Ancestry ancestry) {
    if (ancestry.back()->kind != NodeKind::kItem) return;
    const Node& selector = *ancestry.back()->children[1];
    const Entry* kind = FindField(&selector, "ItemKind");
    for (const Entry& field : selector.entries) {
      if (field.value == nullptr || field.value->kind != NodeKind::kText || &field == kind) continue;
      keys.emplace(kind != nullptr ? kind->value->text : field.name, field.value->text);
    }
  };
  VisitCode(query, {.on_name = [](const std::string&, Ancestry) {}, .on_node = note});
  return keys;
}

QueryOutline Describe(const MashupText& text, const Entry& member, bool is_destination) {
  QueryOutline query{.name = member.name,
                     .identifier = syntax::QuoteIdentifier(member.name),
                     .kind = "query",
                     .code = text.TextOf(text.ValueOf(member))};
  const std::vector<Step> steps = text.StepsOf(member);
  for (const Step& step : steps)
    query.steps.push_back({step.name, syntax::QuoteIdentifier(step.name), text.TextOf(step.code)});
  if (const Node* parameter = ParameterIn(member.value)) {
    query.kind = "parameter";
    if (const Entry* type = FindField(parameter->children[1], "Type"))
      query.parameter_type = type->value->text;
  } else if (is_destination) {
    query.kind = "destination";
    query.keys = NavigationKeys(*member.value);
  } else if (steps.back().value->kind == NodeKind::kFunction) {
    query.kind = "function";
  }
  return query;
}

}  // namespace

Outline OutlineOf(const Draft& draft) {
  Definition definition = DefinitionOf(draft);
  definition.folders.clear();  // What pqflow.toml lacks should show in a preview, and not hide the queries.
  const Session session(definition, {.reads_data = false});
  const MashupText text(draft.mashup);
  const std::vector<const Query*> outputs = CandidateOutputs(session);
  std::vector<std::string> names;
  for (const Query& query : session.queries()) names.push_back(query.name);
  const std::vector<std::string> destinations = DestinationQueriesOf(text.document(), names);

  Outline outline{definition.name,        definition.left_out, definition.culture,
                  definition.partitioned, definition.modern,   definition.fast_copy};
  for (const Query& query : session.queries()) {
    QueryOutline& described = outline.queries.emplace_back(
        Describe(text, text.Query(query.name), std::ranges::contains(destinations, query.name)));
    described.output = described.kind == "query" && std::ranges::contains(outputs, &query);
    described.staged = IsStaged(session, query) && (definition.has_metadata || described.output);
    AppendJson(described.attributes, query.attributes, [](const Error&) {});
  }
  return outline;
}

}  // namespace pqflow::editor
