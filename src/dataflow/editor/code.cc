#include "dataflow/editor/code.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdio>

#include "dataflow/display.h"
#include "dataflow/editor/mashup_text.h"
#include "dataflow/failure.h"
#include "dataflow/parameters.h"
#include "eval/evaluate.h"
#include "library/standard_library.h"
#include "syntax/parser.h"
#include "value/convert.h"
#include "value/literal.h"

namespace pqflow::editor {
namespace {

using syntax::QuoteIdentifier;

std::string Expression(std::string_view typed) {
  const auto document = ParseDocument({.text = std::string(absl::StripAsciiWhitespace(typed))});
  if (document->section) throw UsageError("This is a section, where one expression belongs.");
  const std::string& text = document->source.text;
  // A comment on its last line would swallow what follows.
  const size_t comment = text.rfind("//");
  const bool open = comment != std::string::npos && comment >= document->expression->span.end &&
                    text.find('\n', comment) == std::string::npos;
  return open ? text + '\n' : text;
}

std::string Literal(const std::string& text, const std::string& keyword) {
  const Value type = FindType(keyword);
  if (type.IsNull()) throw UsageError(Format("'{}' is not a type.", keyword));
  const Kind kind = type.AsType().kind.value_or(Kind::kText);
  const Outcome<Value> value = Convert(text, type.AsType(), {.culture = Culture::Find("").OrThrow()});
  if (value.ok() && value->Is(kind) && IsUnambiguous(text, kind)) return ToLiteral(*value);
  const char* example = SpellingExample(kind);
  throw UsageError(Format("'{}' is not a {}.{}", text, keyword,
                          example != nullptr ? Format(" Write it as in {}.", example) : ""));
}

std::string SpellPart(const CodePart& part, std::string_view previous) {
  switch (part.kind) {
    case CodePart::Kind::kText:
      return syntax::QuoteText(part.text);
    case CodePart::Kind::kName:
      return QuoteIdentifier(part.text);
    case CodePart::Kind::kField:
      return FieldName(part.text);
    case CodePart::Kind::kValue:
      return Literal(part.text, part.type);
    case CodePart::Kind::kFormula:
      return Expression(part.text);
    case CodePart::Kind::kPrevious:
      return QuoteIdentifier(previous);
    default:
      return part.text;
  }
}

std::vector<Problem> UnknownNames(const syntax::Document& document, std::vector<std::string> known) {
  constexpr size_t kMostProblems = 50;
  std::set<std::string_view> missing;
  for (const LibraryEntry& entry : StandardLibrary().entries()) {
    if (entry.implemented) {
      known.emplace_back(entry.name);
    } else {
      missing.insert(entry.name);
    }
  }
  std::ranges::sort(known);
  std::vector<Problem> problems;
  for (const syntax::Node* use : FreeNames(*document.expression)) {
    const bool implicit = use->span.begin == use->span.end;
    if (implicit || use->kind != syntax::NodeKind::kIdentifier ||
        std::ranges::binary_search(known, use->text))
      continue;
    const syntax::Position start = document.source.Locate(use->span.begin);
    problems.push_back(
        {missing.contains(use->text)
             ? Format("{} is not implemented.", use->text)
             : Format("The name '{}' wasn't recognized.{}", use->text, DidYouMean(use->text, known)),
         start.line, start.column, document.source.Locate(use->span.end).column - start.column});
    if (problems.size() == kMostProblems) break;
  }
  return problems;
}

}  // namespace

std::string FieldName(const std::string& name) {
  for (const std::string_view word : absl::StrSplit(name, ' ')) {
    if (QuoteIdentifier(word) != word) return QuoteIdentifier(name);
  }
  return name;
}

std::string Spell(const Code& code, std::string_view previous) {
  std::string text;
  for (const CodePart& part : code) text += SpellPart(part, previous);
  return Expression(text);
}

std::vector<Problem> FindProblems(const std::string& code, const std::vector<std::string>& known) {
  try {
    const auto document = syntax::Parse({.text = code});
    return document->section ? std::vector<Problem>() : UnknownNames(*document, known);
  } catch (const syntax::SyntaxError& error) {
    Problem problem{.message = error.what()};
    std::sscanf(error.where.c_str(), "line %d, column %d", &problem.line, &problem.column);
    return {problem};
  }
}

std::vector<LibraryName> LibraryNames() {
  std::vector<LibraryName> names;
  for (const LibraryEntry& entry : StandardLibrary().entries()) {
    if (!entry.implemented) continue;
    names.push_back({std::string(entry.name), std::string(entry.declaration.signature),
                     std::string(entry.declaration.summary)});
  }
  return names;
}

}  // namespace pqflow::editor
