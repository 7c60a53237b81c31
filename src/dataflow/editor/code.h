// dataflow/editor/code.h: M that a front end puts together, so that it never has to quote or parse any.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pqflow::editor {

struct CodePart {
  enum class Kind : uint8_t {
    kSyntax,    // M as it is: the front end's own, never the user's.
    kText,      // Becomes a text literal,
    kName,      // the name of a query,
    kField,     // or a name between brackets.
    kValue,     // Typed in the same way in every culture, and becomes a literal of `type`.
    kFormula,   // The user's M, which must be one expression.
    kPrevious,  // The step that a new one follows.
  };

  Kind kind = Kind::kSyntax;
  std::string text;
  std::string type;  // A keyword, such as "date".
};
using Code = std::vector<CodePart>;

// As it is written between brackets.
std::string FieldName(const std::string& name);
// One expression, which anything may follow on its line.
std::string Spell(const Code& code, std::string_view previous = {});

struct Problem {
  std::string message;
  int line = 1, column = 1;  // As in syntax::Position.
  int length = 0;            // In characters. Zero for a syntax error.
};

// The syntax error of `code`, or else the names in it that are neither `known` nor in the library.
std::vector<Problem> FindProblems(const std::string& code, const std::vector<std::string>& known);

struct LibraryName {
  std::string name;
  std::string signature;  // Empty for a constant.
  std::string summary;
};
// Those that are implemented.
std::vector<LibraryName> LibraryNames();

}  // namespace pqflow::editor
