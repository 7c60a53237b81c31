#include "dataflow/editor/query_edits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "dataflow/editor/json_text.h"
#include "dataflow/editor/mashup_text.h"
#include "dataflow/failure.h"
#include "dataflow/parameters.h"
#include "syntax/parser.h"

namespace pqflow::editor {
namespace {

using syntax::Entry;
using syntax::Node;
using syntax::NodeKind;
using syntax::QuoteIdentifier;

constexpr std::string_view kFunctionBinding = "FunctionQueryBinding";

// The attribute is JSON in a text: {"exemplarFormulaName":"Sample"}.
bool Binds(const Entry& binding, const std::string& sample) {
  return binding.value->text.contains(':' + JsonString(sample));
}

// A new query must not take over a name that the others use, such as a library function's.
std::set<std::string> TakenNames(const MashupText& text) {
  std::set<std::string> names;
  for (const Entry& query : text.section().members) {
    names.insert(query.name);
    for (const Node* use : FreeNames(*query.value)) names.insert(use->text);
  }
  return names;
}

std::string UnusedQueryName(const std::string& name, const std::set<std::string>& taken) {
  if (name.empty()) throw UsageError("A query needs a name.");
  return UnusedName(name, taken, Numbering::kQuery);
}

// Attributes name a destination's queries, and the query that a function was made from.
void RepointAttributes(const Node* attribute, const std::string& from, const std::string& to,
                       Splices& splices) {
  if (attribute == nullptr) return;
  for (const Node* item : attribute->children) RepointAttributes(item, from, to, splices);
  for (const Entry& field : attribute->entries) {
    const std::string& text = field.value->text;
    if (field.name.ends_with("QueryName") && text == from) {
      splices.push_back({field.value->span, syntax::QuoteText(to)});
    } else if (field.name == kFunctionBinding && Binds(field, from)) {
      splices.push_back({field.value->span, syntax::QuoteText(absl::StrReplaceAll(
                                                text, {{':' + JsonString(from), ':' + JsonString(to)}}))});
    }
    RepointAttributes(field.value, from, to, splices);
  }
}

Splices RepointingIn(const Entry& user, const std::string& from, const std::string& to) {
  Splices splices;
  for (const Node* use : FreeNames(*user.value)) {
    if ((use->kind == NodeKind::kSectionAccess ? use->entries[0].name : use->text) == from)
      splices.push_back(Repointing(*use, to));
  }
  RepointAttributes(user.attributes, from, to, splices);
  return splices;
}

Splices RepointingAll(const MashupText& text, const std::string& from, const std::string& to) {
  Splices splices;
  for (const Entry& user : text.section().members) splices.append_range(RepointingIn(user, from, to));
  RepointAttributes(text.section().attributes, from, to, splices);
  return splices;
}

std::string Renamed(const std::string& mashup, const std::string& query, const std::string& name) {
  if (name == query) return mashup;
  const MashupText text(mashup);
  if (UnusedQueryName(name, TakenNames(text)) != name)
    throw UsageError(Format("The name '{}' is already used in this dataflow.", name));
  Splices splices = RepointingAll(text, query, name);
  const size_t uses = splices.size();
  splices.push_back({text.Query(query).span, QuoteIdentifier(name)});
  std::string renamed = text.With(std::move(splices));
  if (RepointingAll(MashupText(renamed), name, name).size() != uses)
    throw UsageError(
        Format("A query that uses '{}' has a step named '{}', which would hide it.", query, name));
  return renamed;
}

std::string Appended(const MashupText& text, std::string_view members) {
  const auto end = static_cast<uint32_t>(text.text().size());
  return text.With({{{end, end}, Format("{}{}", text.text().ends_with('\n') ? "" : "\n", members)}});
}

std::string WithoutBlanks(std::string text) {
  std::erase_if(text, absl::ascii_isspace);
  return text;
}

std::set<std::string> ParametersUsed(const Node& function, const Node& code) {
  std::set<std::string> used;
  for (const Node* use : FreeNames(code)) {
    if (FindField(&function, use->text) != nullptr) used.insert(use->text);
  }
  return used;
}

}  // namespace

std::string AddQuery(Draft& draft, const std::string& name, const Code& code, QueryRole role) {
  const MashupText text(draft.mashup);
  std::string unused = UnusedQueryName(name, TakenNames(text));
  AddQueryMetadata(draft, unused, role);
  draft.mashup = Appended(text, Format("\nshared {} = {};\n", QuoteIdentifier(unused), Spell(code)));
  return unused;
}

std::string ImportQueries(Draft& draft, std::string section, const std::string& name) {
  const MashupText text(draft.mashup);
  const MashupText given(section);
  const std::set<std::string> own = TakenNames(text);
  std::set<std::string> taken = TakenNames(given);
  std::string last;
  for (const Entry& query : given.section().members) {
    const bool is_output = &query == &given.section().members.back();
    last = query.name;
    if (own.contains(last) || (is_output && last != name)) {
      taken.insert_range(own);
      last = UnusedQueryName(is_output ? name : query.name, taken);
      taken.insert(last);
      section = Renamed(section, query.name, last);
    }
    AddQueryMetadata(draft, last, is_output ? QueryRole::kStaged : QueryRole::kHelper);
  }
  draft.mashup = Appended(text, section.substr(section.find('\n') + 1));
  return last;
}

void SetQuery(Draft& draft, const std::string& query, const Code& code) {
  const MashupText text(draft.mashup);
  draft.mashup = text.With({text.Replacing(text.ValueOf(text.Query(query)), Spell(code))});
}

void SetParameter(Draft& draft, const std::string& query, const Code& value, const Code& type) {
  const MashupText text(draft.mashup);
  const Node* parameter = ParameterIn(text.Query(query).value);
  if (parameter == nullptr) throw UsageError(Format("'{}' is not a parameter.", query));
  Splices splices{{parameter->children[0]->span, Spell(value)}};
  if (!type.empty()) {
    const Node& fields = *parameter->children[1];
    const uint32_t end = text.ValueOf(fields.entries.back()).end;
    const Entry* old = FindField(&fields, "Type");
    splices.push_back(old != nullptr ? Splice{text.ValueOf(*old), Spell(type)}
                                     : Splice{{end, end}, ", Type = " + Spell(type)});
  }
  draft.mashup = text.With(std::move(splices));
}

void RenameQuery(Draft& draft, const std::string& query, const std::string& name) {
  draft.mashup = Renamed(draft.mashup, query, name);
  RenameQueryMetadata(draft, query, name);
}

void DeleteQuery(Draft& draft, const std::string& query) {
  const MashupText text(draft.mashup);
  const Entry& deleted = text.Query(query);
  if (RepointingAll(text, query, query).size() > RepointingIn(deleted, query, query).size()) {
    std::string user = "the default destination";
    for (const Entry& other : text.section().members) {
      if (&other != &deleted && !RepointingIn(other, query, query).empty()) user = Format("'{}'", other.name);
    }
    throw UsageError(Format("'{}' cannot be deleted, because {} uses it.", query, user));
  }
  Splice erasing = text.Erasing(text.WholeOf(deleted));
  const std::string before = text.TextOf({0, erasing.span.begin});
  erasing.span.begin -= before.ends_with("\n\r\n") ? 2 : before.ends_with("\n\n") ? 1 : 0;
  draft.mashup = text.With({erasing});
  RemoveQueryMetadata(draft, query);
}

void UpdateBoundFunctions(Draft& draft, const std::string& before) {
  const MashupText text(draft.mashup);
  Splices splices;
  for (const Entry& member : text.section().members) {
    const Entry* binding = FindField(member.attributes, kFunctionBinding);
    if (binding == nullptr) continue;
    const MashupText old(before);
    const Node& function = *text.StepsOf(member).back().value;
    for (const Entry& sample : old.section().members) {
      const auto now = std::ranges::find(text.section().members, sample.name, &Entry::name);
      if (!Binds(*binding, sample.name) || now == text.section().members.end() ||
          function.kind != NodeKind::kFunction)
        continue;
      // The function has no list of such steps, so a run would apply them to every file.
      if (FindField(now->attributes, kPreviewOnlySteps) != nullptr &&
          FindField(sample.attributes, kPreviewOnlySteps) == nullptr) {
        throw UsageError(
            Format("The function '{}' follows '{}', and a run cannot skip a function's steps. "
                   "Add the step to a query that calls the function instead.",
                   member.name, sample.name));
      }
      const syntax::Span body = function.children[0]->span;
      const std::string was = old.TextOf(sample.value->span);
      const std::string is = text.TextOf(now->value->span);
      if (is != was && WithoutBlanks(text.TextOf(body)) == WithoutBlanks(was) &&
          ParametersUsed(function, *now->value) == ParametersUsed(function, *sample.value))
        splices.push_back({body, is});
    }
  }
  draft.mashup = text.With(std::move(splices));
}

std::string SetAttribute(const std::string& mashup, const std::string& query, std::string_view attribute,
                         const std::string& literal) {
  const MashupText text(mashup);
  const Entry& member = text.Query(query);
  const Node* record = member.attributes;
  const Entry* field = FindField(record, attribute);
  if (literal.empty()) {
    if (field == nullptr) return mashup;
    return text.With(record->entries.size() == 1 ? Splices{text.Erasing(record->span)}
                                                 : text.ErasingEntry(*record, *field));
  }
  if (field != nullptr) return text.With({text.Replacing(text.ValueOf(*field), literal)});
  const std::string declaration = Format("{} = {}", QuoteIdentifier(attribute), literal);
  if (record == nullptr) {
    const uint32_t begin = text.WholeOf(member).begin;
    return text.With({{{begin, begin}, Format("[{}]\n", declaration)}});
  }
  const uint32_t end =
      record->entries.empty() ? record->span.begin + 1 : text.ValueOf(record->entries.back()).end;
  return text.With({{{end, end}, (record->entries.empty() ? "" : ", ") + declaration}});
}

}  // namespace pqflow::editor
