// dataflow/editor/mashup_text.h: a section's text, the places of its parts, and changes to those places
// alone.
//
// Like all of this folder that takes M, call it inside RunGuarded. What cannot be done is a UsageError.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/ast.h"
#include "syntax/lexer.h"

namespace pqflow::editor {

inline constexpr std::string_view kPreviewOnlySteps = "PreviewOnlySteps";

struct Splice {
  syntax::Span span;
  std::string text;  // Its line feeds become the document's own line ends.
};
using Splices = std::vector<Splice>;

struct Step {
  std::string name;
  const syntax::Node* value = nullptr;
  syntax::Span code;
  // Null for a result that is not just the name of the last variable. The editor makes up its name.
  const syntax::Entry* entry = nullptr;
};

class MashupText {
 public:
  explicit MashupText(const std::string& text);

  const std::string& text() const { return document_->source.text; }
  std::string TextOf(syntax::Span span) const { return text().substr(span.begin, span.end - span.begin); }
  const syntax::Document& document() const { return *document_; }
  const syntax::Section& section() const { return *document_->section; }
  const syntax::Entry& Query(std::string_view name) const;
  std::vector<Step> StepsOf(const syntax::Entry& query) const;

  syntax::Token TokenAfter(uint32_t offset) const;
  // These include the parentheses around an expression, which the tree leaves out.
  syntax::Span ValueOf(const syntax::Entry& entry) const;
  syntax::Span ResultOf(const syntax::Node& let) const;
  // From its attributes to its semicolon.
  syntax::Span WholeOf(const syntax::Entry& query) const;
  // Where its line starts, if only blanks come before `offset` there; else `offset`.
  uint32_t StartOfIndent(uint32_t offset) const;

  // Takes the line too, if nothing else is on it.
  Splice Erasing(syntax::Span span) const;
  // An entry of a `let` or a record that has others, with one comma.
  Splices ErasingEntry(const syntax::Node& parent, const syntax::Entry& entry) const;
  // Leaves alone the start and the end that are the same but for their line ends.
  Splice Replacing(syntax::Span span, std::string_view replacement) const;
  // The splices must not overlap.
  std::string With(Splices splices) const;

 private:
  syntax::Span Enclosed(const syntax::Node& node, uint32_t after) const;

  std::unique_ptr<syntax::Document> document_;
};

// The identifiers and section accesses that refer to something outside `node`, even from unused steps. A
// call's arguments come before its function.
std::vector<const syntax::Node*> FreeNames(const syntax::Node& node);
// Makes one of those refer to `name`.
Splice Repointing(const syntax::Node& use, std::string_view name);
// Null if `record` is null or lacks the field.
const syntax::Entry* FindField(const syntax::Node* record, std::string_view name);
// As Power Query does it: "Source 1", or "Sales (2)".
enum class Numbering : uint8_t { kStep, kQuery };
// `name`, or else `name` with the first number that is free.
std::string UnusedName(const std::string& name, const std::set<std::string>& taken,
                       Numbering numbering = Numbering::kStep);
// Its steps' names and the outer names that it uses, which a new step would hide.
std::set<std::string> NamesIn(const syntax::Entry& query);

}  // namespace pqflow::editor
