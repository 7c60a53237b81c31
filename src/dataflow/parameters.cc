#include "dataflow/parameters.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "dataflow/display.h"
#include "dataflow/failure.h"
#include "dataflow/mentions.h"
#include "value/convert.h"
#include "value/record.h"

namespace pqflow {
namespace {

using syntax::Entry;
using syntax::Node;
using syntax::NodeKind;

Value ParameterType(const Value& saved) {
  Value type = Option(saved.Metadata(), "Type");
  // Desktop files name the type in a text, such as "DateTime".
  if (type.Is(Kind::kText)) type = FindType(type.AsString() + ".Type");
  if (type.Is(Kind::kType) && type.AsType().kind) return type;
  return PrimitiveType(saved.IsNull() ? Kind::kText : saved.kind());
}

const Node* FieldOf(const Node& record, std::string_view name) {
  for (const Entry& field : record.entries) {
    if (field.name == name) return field.value;
  }
  return nullptr;
}

bool IsSet(const Node& record, std::string_view name) {
  const Node* flag = FieldOf(record, name);
  return flag != nullptr && flag->kind == NodeKind::kLogical && flag->flag;
}

// The same as ParameterIn, for one that is required and that text can give.
const Node* RequiredParameter(const Node* query) {
  const Node* node = ParameterIn(query);
  if (node == nullptr) return nullptr;
  const Node& fields = *node->children[1];
  const Node* type = FieldOf(fields, "Type");
  // "Combine files" marks its sample file as required.
  const bool binary = FieldOf(fields, "BinaryIdentifier") != nullptr ||
                      (type != nullptr && absl::StartsWithIgnoreCase(type->text, "binary"));
  return IsSet(fields, "IsParameterQueryRequired") && !binary ? node : nullptr;
}

}  // namespace

const char* SpellingExample(Kind kind) {
  switch (kind) {
    case Kind::kText:
      return "north";
    case Kind::kLogical:
      return "true";
    case Kind::kNumber:
      return "1250.5";
    case Kind::kDate:
      return "2026-01-31";
    case Kind::kTime:
      return "13:45:00";
    case Kind::kDateTime:
      return "2026-01-31T13:45:00";
    case Kind::kDateTimeZone:
      return "2026-01-31T13:45:00+01:00";
    case Kind::kDuration:
      return "1.02:30:00";
    default:
      return nullptr;
  }
}

const Node* ParameterIn(const Node* node) {
  if (node->kind == NodeKind::kLet) {
    const Node* result = node->children[0];
    node = result->kind == NodeKind::kIdentifier ? FieldOf(*node, result->text) : result;
  }
  if (node == nullptr || node->kind != NodeKind::kBinary || node->op != syntax::Operator::kMeta)
    return nullptr;
  return IsSet(*node->children[1], "IsParameterQuery") ? node : nullptr;
}

bool IsUnambiguous(const std::string& text, Kind kind) {
  if (kind == Kind::kNumber) return text.find(',') == std::string::npos;
  if (IsMoment(kind) && kind != Kind::kTime)
    return text.find_first_not_of("0123456789") == 4 && text[4] == '-';
  return true;
}

std::vector<std::string> MissingParameters(const syntax::Document& document, const Definition& definition,
                                           const Options& options) {
  if (!document.section) return {};
  std::vector<std::string> missing;
  std::vector<std::string> roots;
  for (const Entry& member : document.section->members) {
    const Node* parameter = RequiredParameter(member.value);
    const bool given = std::any_of(options.parameters.begin(), options.parameters.end(),
                                   [&](const auto& pair) { return pair.first == member.name; });
    if (parameter != nullptr && !given &&
        (definition.public_parameters || parameter->children[0]->kind == NodeKind::kNull)) {
      missing.push_back(member.name);
    }
    const bool may_be_output =
        member.attributes != nullptr || !definition.unstaged_queries.contains(member.name);
    if (options.query ? member.name == *options.query : may_be_output && parameter == nullptr) {
      roots.push_back(member.name);
    }
  }
  if (missing.empty()) return missing;
  const std::vector<std::string> destinations = DestinationQueriesOf(document, roots);
  roots.insert(roots.end(), destinations.begin(), destinations.end());
  const std::set<std::string> used = QueriesUsedBy(CodeOf(document, definition.name), std::move(roots));
  std::erase_if(missing, [&](const std::string& name) { return !used.contains(name); });
  return missing;
}

Fault ParametersNotGiven(const std::vector<std::string>& names) {
  std::string flags;
  for (const std::string& name : names) flags += " --param " + ShellWord(name + "=VALUE");
  return DefinitionFault(Format("No value was given for the required parameter{} '{}'.",
                                names.size() > 1 ? "s" : "", absl::StrJoin(names, "', '")),
                         Format("Pass{}, or add a line below [param] in pqflow.toml.", flags));
}

Value ParameterFromText(const std::string& name, const Value& saved, const std::string& text) {
  const Value flag = Option(saved.Metadata(), "IsParameterQuery");
  if (!flag.Is(Kind::kLogical) || !flag.AsLogical()) {
    throw UsageError(
        Format("'{}' is a query, not a parameter: it lacks meta [IsParameterQuery = true].", name));
  }
  const Value declared = ParameterType(saved);
  const Type& type = declared.AsType();
  const Kind kind = type.kind.value_or(Kind::kText);
  if (SpellingExample(kind) == nullptr) {
    throw UsageError(
        Format("The parameter '{}' is of type {}, which --param cannot give.", name, TypeKeyword(type)));
  }

  const Locale invariant{.culture = Culture::Find("").OrThrow()};
  const Outcome<Value> value = Convert(text, type, invariant);
  if (!value.ok() || !value->Is(kind) || !IsUnambiguous(text, kind)) {
    throw UsageError(Format("The parameter '{}' takes a {}, written as in {}.", name, TypeKeyword(type),
                            SpellingExample(kind)));
  }
  const bool whole = type.claim >= Claim::kByte && type.claim <= Claim::kInt64;
  if (whole && Convert(text, PrimitiveType(kind).AsType(), invariant)->AsNumber() != value->AsNumber()) {
    throw UsageError(Format("The parameter '{}' takes a whole number.", name));
  }
  return value->WithMetadata(saved.Metadata());
}

}  // namespace pqflow
