#include "dataflow/editor/step_edits.h"

#include <algorithm>
#include <optional>

#include "dataflow/combine/mashup.h"
#include "dataflow/editor/mashup_text.h"
#include "dataflow/editor/query_edits.h"
#include "dataflow/failure.h"
#include "syntax/parser.h"

namespace pqflow::editor {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::QuoteIdentifier;
using syntax::Span;

// Adds the names that inner variables, fields and parameters of `node` hide where `use` stands.
void AddNamesHiddenAt(const Node* node, const Node& use, std::set<std::string>& names) {
  if (node == nullptr || use.span.begin < node->span.begin || use.span.end > node->span.end) return;
  const bool declares =
      node->kind == NodeKind::kLet || node->kind == NodeKind::kRecord || node->kind == NodeKind::kFunction;
  for (const syntax::Entry& entry : node->entries) {
    const bool in_own_definition = entry.value != nullptr && entry.value->span.begin <= use.span.begin &&
                                   use.span.end <= entry.value->span.end;
    if (declares && (use.flag || !in_own_definition)) names.insert(entry.name);
    AddNamesHiddenAt(entry.value, use, names);
  }
  for (const Node* child : node->children) AddNamesHiddenAt(child, use, names);
}

// One step among those of its query.
struct Found {
  Found(const std::string& mashup, const StepPlace& place)
      : text(mashup),
        query(text.Query(place.query)),
        steps(text.StepsOf(query)),
        index(std::ranges::find(steps, place.step, &Step::name) - steps.begin()) {
    if (index == steps.size())
      throw UsageError(Format("The query '{}' has no step named '{}'.", place.query, place.step));
  }

  const Step& step() const { return steps[index]; }
  const Node& let() const { return *query.value; }
  // The steps, and then the result.
  size_t users() const { return steps.size() + 1; }

  std::vector<const Node*> UsesOf(const std::string& name, size_t user) const {
    const bool is_result = user == steps.size();
    std::vector<const Node*> uses = FreeNames(is_result ? *let().children[0] : *steps[user].value);
    std::erase_if(uses, [&](const Node* use) {
      const bool means_outer = !is_result && steps[user].name == name && !use->flag;
      return use->kind != NodeKind::kIdentifier || use->text != name || means_outer;
    });
    return uses;
  }

  // What the uses of `name` in one step cannot be changed to.
  std::set<std::string> HiddenAtUsesOf(const std::string& name, size_t user) const {
    std::set<std::string> hidden;
    if (user == steps.size()) return hidden;
    for (const Node* use : UsesOf(name, user)) AddNamesHiddenAt(steps[user].value, *use, hidden);
    return hidden;
  }

  void Repoint(const std::string& from, const std::string& to, size_t first_user, size_t end_user,
               Splices& splices) const {
    for (size_t user = first_user; user < end_user; ++user) {
      if (HiddenAtUsesOf(from, user).contains(to)) {
        throw UsageError(Format("The name '{}' is already used inside '{}', where it would hide the step.",
                                to, steps[user].name));
      }
      for (const Node* use : UsesOf(from, user)) splices.push_back(Repointing(*use, to));
    }
  }

  // The first earlier step that a step mentions, or null.
  const Step* InputOf(size_t user) const {
    for (const Node* use : FreeNames(*steps[user].value)) {
      const auto found = std::ranges::find(steps, use->text, &Step::name);
      if (found < steps.begin() + static_cast<ptrdiff_t>(user)) return &*found;
    }
    return nullptr;
  }

  // The comment that follows a step, and its comma, on the same line. It is empty if there is none.
  Span Remark(const Step& of) const {
    const syntax::Token next = text.TokenAfter(of.code.end);
    const uint32_t begin = next.spelling == "," ? next.span.end : of.code.end;
    const size_t mark = text.text().find_first_not_of(" \t", begin);
    if (text.text().compare(mark, 2, "//") != 0) return {begin, begin};
    return {begin, static_cast<uint32_t>(text.text().find_first_of("\r\n", mark))};
  }

  // A step with the comments above it.
  Span Block(size_t of) const {
    const uint32_t before = of == 0 ? text.TokenAfter(let().span.begin).span.end : Remark(steps[of - 1]).end;
    return {static_cast<uint32_t>(text.text().find_first_not_of(" \t\r\n", before)), steps[of].code.end};
  }

  // Declares a step after this one, laid out as this one is.
  Splices Inserting(const std::string& name, const std::string& code) const {
    const uint32_t begin = step().entry->span.begin;
    const uint32_t line = text.StartOfIndent(begin);
    const Span remark = Remark(step());
    const bool own_line = text.text()[line - 1] == '\n' || remark.begin != remark.end;
    const std::string declaration =
        Format("{}{} = {}", own_line ? '\n' + text.TextOf({line, begin}) : " ", QuoteIdentifier(name), code);
    const Span end{remark.end, remark.end};
    if (step().entry != &let().entries.back()) return {{end, declaration + ','}};
    return {{{step().code.end, step().code.end}, ","}, {end, declaration}};
  }

  const MashupText text;
  const syntax::Entry& query;
  const std::vector<Step> steps;
  const size_t index;
};

// The text in which every step of the query is a variable, and the last one is the result.
std::string WithNamedSteps(const StepPlace& place) {
  const MashupText text(place.mashup);
  const std::vector<Step> steps = text.StepsOf(text.Query(place.query));
  const Step& last = steps.back();
  if (last.entry != nullptr) return place.mashup;
  const std::string name = QuoteIdentifier(last.name);
  const std::string code = text.TextOf(last.code);
  if (steps.size() == 1) return text.With({{last.code, Format("let\n  {0} = {1}\nin\n  {0}", name, code)}});
  Splices splices = Found(place.mashup, {.query = place.query, .step = steps[steps.size() - 2].name})
                        .Inserting(last.name, code);
  splices.push_back({last.code, name});
  return text.With(std::move(splices));
}

// A run skips these steps by name, so the list must follow them.
std::string WithPreviewOnlyStep(const std::string& mashup, const StepPlace& was,
                                const std::optional<std::string>& name) {
  const MashupText text(mashup);
  const syntax::Entry* list = FindField(text.Query(was.query).attributes, kPreviewOnlySteps);
  if (list == nullptr) return mashup;
  std::vector<std::string> names;
  for (const Node* item : list->value->children) names.push_back(item->text);
  const auto found = std::ranges::find(names, was.step);
  if (found == names.end()) return mashup;
  if (name) {
    *found = *name;
  } else {
    names.erase(found);
  }
  return SetAttribute(mashup, was.query, kPreviewOnlySteps,
                      names.empty() ? "" : combine::ListOfTextsInM(names));
}

std::string SwappedWithNext(const Found& at) {
  const Span first = at.Block(at.index);
  const Span second = at.Block(at.index + 1);
  Splices splices{{first, at.text.TextOf(second)}, {second, at.text.TextOf(first)}};
  const Span first_remark = at.Remark(at.step());
  const Span second_remark = at.Remark(at.steps[at.index + 1]);
  const auto ends_line = [&](Span span) {
    return std::string_view("\r\n").contains(at.text.text()[span.end]);
  };
  if (ends_line(first_remark) && ends_line(second_remark)) {
    splices.push_back({first_remark, at.text.TextOf(second_remark)});
    splices.push_back({second_remark, at.text.TextOf(first_remark)});
  }
  return at.text.With(std::move(splices));
}

}  // namespace

std::string AddStep(const StepPlace& after, std::string& name, const Code& code) {
  const Found at(WithNamedSteps(after), after);
  for (const CodePart& part : code) {
    if (part.kind == CodePart::Kind::kName && std::ranges::contains(at.steps, part.text, &Step::name))
      throw UsageError(Format("The step '{}' hides the query of that name. Rename one of them.", part.text));
  }
  const std::string spelt = Spell(code, after.step);

  std::set<std::string> taken = NamesIn(at.query);
  for (size_t user = at.index + 1; user < at.steps.size(); ++user)
    taken.merge(at.HiddenAtUsesOf(after.step, user));
  name = UnusedName(name, taken);
  Splices splices = at.Inserting(name, spelt);
  at.Repoint(after.step, name, at.index + 1, at.users(), splices);
  return at.text.With(std::move(splices));
}

std::string SetStep(const StepPlace& place, const Code& code) {
  const Found at(place.mashup, place);
  return at.text.With({at.text.Replacing(at.step().code, Spell(code))});
}

std::string RenameStep(const StepPlace& place, const std::string& name) {
  if (name == place.step) return place.mashup;
  const Found at(WithNamedSteps(place), place);
  if (name.empty()) throw UsageError("A step needs a name.");
  if (NamesIn(at.query).contains(name))
    throw UsageError(Format("The name '{}' is already used in this query.", name));
  Splices splices{{at.step().entry->span, QuoteIdentifier(name)}};
  at.Repoint(place.step, name, 0, at.users(), splices);
  return WithPreviewOnlyStep(at.text.With(std::move(splices)), place, name);
}

std::string DeleteStep(const StepPlace& place) {
  const Found at(WithNamedSteps(place), place);
  if (at.steps.size() == 1) throw UsageError("A query needs one step. Delete the query instead.");
  const Step* input = at.InputOf(at.index);
  const bool is_source = input == nullptr;
  if (at.index > 0 && (is_source || at.index + 1 == at.steps.size())) input = &at.steps[at.index - 1];
  Splices splices;
  for (size_t user = 0; user < at.users(); ++user) {
    if (user == at.index || at.UsesOf(place.step, user).empty()) continue;
    if (input == nullptr) {
      throw UsageError(Format("'{}' cannot be deleted, because '{}' uses it and no step comes before it.",
                              place.step, at.steps[user].name));
    }
    // No other step can stand in for a limit, a lookup table or the like.
    if (user < at.steps.size() &&
        (at.InputOf(user) != &at.step() || (is_source && !at.UsesOf(input->name, user).empty()))) {
      throw UsageError(
          Format("'{0}' cannot be deleted, because '{1}' uses it beside other data. Change '{1}' first.",
                 place.step, at.steps[user].name));
    }
    at.Repoint(place.step, input->name, user, user + 1, splices);
  }
  splices.append_range(at.text.ErasingEntry(at.let(), *at.step().entry));
  return WithPreviewOnlyStep(at.text.With(std::move(splices)), place, std::nullopt);
}

std::string MoveStepDown(const StepPlace& place) {
  const Found at(WithNamedSteps(place), place);
  const size_t next = at.index + 1;
  if (next == at.steps.size()) throw UsageError("The last step cannot move down.");
  const std::string& next_name = at.steps[next].name;
  Splices splices;
  if (!at.UsesOf(place.step, next).empty()) {
    const Step* input = at.InputOf(at.index);
    if (input == nullptr || at.InputOf(next) != &at.step())
      throw UsageError(Format("'{}' must stay after '{}', which gives it its data.", next_name, place.step));
    at.Repoint(input->name, next_name, at.index, next, splices);
    at.Repoint(place.step, input->name, next, next + 1, splices);
    at.Repoint(next_name, place.step, next + 1, at.users(), splices);
  }
  return SwappedWithNext(Found(at.text.With(std::move(splices)), place));
}

std::string EndingAtStep(const StepPlace& place, bool as_editor) {
  const Found at(place.mashup, place);
  const auto line_feeds = [&](Span span) {
    return std::string(std::ranges::count(at.text.TextOf(span), '\n'), '\n');
  };
  Splices splices;
  if (at.step().entry != nullptr) {
    const Span result = at.text.ResultOf(at.let());
    splices.push_back({result, QuoteIdentifier(place.step) + line_feeds(result)});
  }
  for (const syntax::Entry& query : at.text.section().members) {
    const syntax::Entry* skipped = FindField(query.attributes, kPreviewOnlySteps);
    if (as_editor && skipped != nullptr)
      splices.push_back({skipped->value->span, "{}" + line_feeds(skipped->value->span)});
  }
  return at.text.With(std::move(splices));
}

}  // namespace pqflow::editor
