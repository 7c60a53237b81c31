#include "dataflow/editor/mashup_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "dataflow/containers/section.h"
#include "syntax/parser.h"

namespace pqflow::editor {

using syntax::Entry;
using syntax::Node;
using syntax::NodeKind;
using syntax::Span;

MashupText::MashupText(const std::string& text) : document_(ParseSection({"mashup.pq", text})) {}

const Entry& MashupText::Query(std::string_view name) const {
  const auto found = std::ranges::find(section().members, name, &Entry::name);
  if (found == section().members.end()) throw UsageError(Format("There is no query named '{}'.", name));
  return *found;
}

std::vector<Step> MashupText::StepsOf(const Entry& query) const {
  const Node& let = *query.value;
  if (let.kind != NodeKind::kLet) return {{UnusedName("Source", NamesIn(query)), &let, ValueOf(query)}};
  std::vector<Step> steps;
  steps.reserve(let.entries.size() + 1);
  for (const Entry& entry : let.entries) steps.push_back({entry.name, entry.value, ValueOf(entry), &entry});
  const Node& result = *let.children[0];
  if (result.kind != NodeKind::kIdentifier || result.text != steps.back().name)
    steps.push_back({UnusedName("Result", NamesIn(query)), &result, ResultOf(let)});
  return steps;
}

syntax::Token MashupText::TokenAfter(uint32_t offset) const {
  return syntax::Lexer(document_->source).After({.span = {offset, offset}});
}

Span MashupText::Enclosed(const Node& node, uint32_t after) const {
  syntax::Token token = TokenAfter(after);
  Span span{token.span.begin, node.span.end};
  for (; token.span.begin < node.span.begin; token = TokenAfter(token.span.end)) {
    if (token.spelling == "(") span.end = TokenAfter(span.end).span.end;
  }
  return span;
}

Span MashupText::ValueOf(const Entry& entry) const {
  return Enclosed(*entry.value, TokenAfter(entry.span.end).span.end);
}

Span MashupText::ResultOf(const Node& let) const {
  return Enclosed(*let.children[0], TokenAfter(ValueOf(let.entries.back()).end).span.end);
}

Span MashupText::WholeOf(const Entry& query) const {
  const Node* attributes = section().attributes;
  uint32_t before = attributes != nullptr ? attributes->span.end : 0;
  if (&query != &section().members.front()) before = ValueOf(*(&query - 1)).end;
  syntax::Token token = TokenAfter(before);
  while (token.spelling != ";") token = TokenAfter(token.span.end);
  return {TokenAfter(token.span.end).span.begin, TokenAfter(ValueOf(query).end).span.end};
}

uint32_t MashupText::StartOfIndent(uint32_t offset) const {
  uint32_t start = offset;
  while (start > 0 && (text()[start - 1] == ' ' || text()[start - 1] == '\t')) --start;
  return start == 0 || text()[start - 1] == '\n' ? start : offset;
}

Splice MashupText::Erasing(Span span) const {
  const uint32_t start = StartOfIndent(span.begin);
  const size_t next = text().find_first_not_of(" \t\r", span.end);
  if (next == std::string::npos) return {span};
  if (text()[next] != '\n') return {{span.begin, static_cast<uint32_t>(next)}};
  return {start == 0 || text()[start - 1] == '\n' ? Span{start, static_cast<uint32_t>(next + 1)} : span};
}

Splices MashupText::ErasingEntry(const Node& parent, const Entry& entry) const {
  const Span whole{entry.span.begin, ValueOf(entry).end};
  const bool last = &entry == &parent.entries.back();
  const Span comma = TokenAfter(last ? ValueOf(*(&entry - 1)).end : whole.end).span;
  const Span gap = last ? Span{comma.end, whole.begin} : Span{whole.end, comma.begin};
  if (TextOf(gap).find_first_not_of(" \t") != std::string::npos) return {Erasing(whole), {comma}};
  return {last ? Splice{{comma.begin, whole.end}} : Erasing({whole.begin, comma.end})};
}

Splice MashupText::Replacing(Span span, std::string_view replacement) const {
  const std::string with_feeds = absl::StrReplaceAll(replacement, {{"\r\n", "\n"}});
  std::string_view with = with_feeds;
  const auto is_line_end = [&](uint32_t at) { return text().compare(at, 2, "\r\n") == 0; };
  while (span.begin < span.end && !with.empty()) {
    const uint32_t at = span.begin + (is_line_end(span.begin) ? 1 : 0);
    if (text()[at] != with.front()) break;
    span.begin = at + 1;
    with.remove_prefix(1);
  }
  while (span.begin < span.end && !with.empty() && text()[span.end - 1] == with.back()) {
    span.end -= span.end - span.begin > 1 && is_line_end(span.end - 2) ? 2 : 1;
    with.remove_suffix(1);
  }
  return {span, std::string(with)};
}

std::string MashupText::With(Splices splices) const {
  std::ranges::stable_sort(splices, {}, [](const Splice& splice) { return splice.span.begin; });
  const size_t first_feed = text().find('\n');
  const bool returns = first_feed != std::string::npos && first_feed > 0 && text()[first_feed - 1] == '\r';
  std::string changed;
  uint32_t done = 0;
  for (const Splice& splice : splices) {
    changed += TextOf({done, splice.span.begin});
    changed += returns ? absl::StrReplaceAll(splice.text, {{"\r\n", "\r\n"}, {"\n", "\r\n"}}) : splice.text;
    done = splice.span.end;
  }
  return changed + text().substr(done);
}

std::vector<const Node*> FreeNames(const Node& node) {
  if (node.kind == NodeKind::kIdentifier || node.kind == NodeKind::kSectionAccess) return {&node};
  std::set<std::string_view> bound;
  if (node.kind == NodeKind::kLet || node.kind == NodeKind::kRecord || node.kind == NodeKind::kFunction) {
    for (const Entry& entry : node.entries) bound.insert(entry.name);
  }
  std::vector<const Node*> uses;
  const auto add = [&](const Node* part, const Entry* defined) {
    if (part == nullptr) return;
    for (const Node* use : FreeNames(*part)) {
      // Inside a definition, its own name means whatever it hides.
      const bool hidden = defined != nullptr && defined->name == use->text && !use->flag;
      if (use->kind == NodeKind::kSectionAccess || hidden || !bound.contains(use->text)) uses.push_back(use);
    }
  };
  for (const Entry& entry : node.entries) add(entry.value, &entry);
  const size_t first = node.kind == NodeKind::kCall ? 1 : 0;
  for (size_t index = 0; index < node.children.size(); ++index)
    add(node.children[(first + index) % node.children.size()], nullptr);
  return uses;
}

Splice Repointing(const Node& use, std::string_view name) {
  if (use.kind == NodeKind::kSectionAccess) return {use.entries[0].span, syntax::QuoteIdentifier(name)};
  return {use.span, (use.flag ? "@" : "") + syntax::QuoteIdentifier(name)};
}

const Entry* FindField(const Node* record, std::string_view name) {
  if (record == nullptr) return nullptr;
  const auto found = std::ranges::find(record->entries, name, &Entry::name);
  return found == record->entries.end() ? nullptr : &*found;
}

std::string UnusedName(const std::string& name, const std::set<std::string>& taken, Numbering numbering) {
  std::string unused = name;
  for (int number = 1; taken.contains(unused); ++number)
    unused =
        numbering == Numbering::kStep ? Format("{} {}", name, number) : Format("{} ({})", name, number + 1);
  return unused;
}

std::set<std::string> NamesIn(const Entry& query) {
  std::set<std::string> names;
  for (const Node* use : FreeNames(*query.value)) names.insert(use->text);
  if (query.value->kind != NodeKind::kLet) return names;
  for (const Entry& step : query.value->entries) names.insert(step.name);
  return names;
}

}  // namespace pqflow::editor
