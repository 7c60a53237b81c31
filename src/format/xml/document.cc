#include "format/xml/document.h"

#include <libxml/parser.h>

#include <memory>

#include "format/encoding.h"
#include "value/binary.h"
#include "value/error.h"

namespace pqflow {
namespace {

constexpr size_t kMaxGigabytes = 1;

// HUGE lifts the limit of 10 MB on one text. Those on entity expansion, and on depth (2,048), stay.
constexpr int kParsing = XML_PARSE_NOENT | XML_PARSE_NO_XXE | XML_PARSE_NONET | XML_PARSE_NOCDATA |
                         XML_PARSE_HUGE | XML_PARSE_COMPACT | XML_PARSE_BIG_LINES;

struct Problem {
  std::string message;
  int line = 0;
  bool is_limit = false;
};

// Later errors mostly follow from the first.
void NoteFirstProblem(void* state, const xmlError* error) {
  auto& problem = *static_cast<Problem*>(state);
  const bool matters = error->level == XML_ERR_FATAL || error->code == XML_NS_ERR_UNDEFINED_NAMESPACE ||
                       error->code == XML_WAR_UNDECLARED_ENTITY;
  if (!matters || !problem.message.empty()) return;
  problem = {DecodeText(error->message == nullptr ? "Unknown" : error->message), error->line};
  problem.message = problem.message.substr(0, problem.message.find('\n'));
  problem.is_limit = error->code == XML_ERR_RESOURCE_LIMIT;
  if (problem.message.starts_with("Excessive depth"))
    problem.message = "Elements are nested more than 2048 deep";
}

// Their text would be left out without a word.
const xmlNode* FindExternalEntity(const xmlDoc& document) {
  const xmlNode* node = document.intSubset == nullptr ? nullptr : document.intSubset->children;
  for (; node != nullptr; node = node->next) {
    if (node->type != XML_ENTITY_DECL) continue;
    if (reinterpret_cast<const xmlEntity*>(node)->etype == XML_EXTERNAL_GENERAL_PARSED_ENTITY) break;
  }
  return node;
}

Error Invalid(const Problem& problem, const Value& file) {
  Error error = DataFormatError(
      Format("Xml processing failed. Either the input is invalid or it isn't supported. (Line {}: {})",
             problem.line, problem.message));
  if (!file.IsNull()) error.Edit().file = file.AsString();
  error.Edit().line = problem.line;
  return error;
}

void CheckSize(size_t bytes, const Value& file) {
  if (bytes > kMaxGigabytes << 30)
    throw Fault{Invalid({Format("The limit is {} GB", kMaxGigabytes), 1}, file)};
}

}  // namespace

XmlDocument::XmlDocument(const Value& contents, const Value& encoding) {
  Value text = contents;
  Ref<const Buffer> bytes;
  if (!contents.Is(Kind::kText)) {
    if (const std::string path = contents.AsBinary().Path(); !path.empty()) file_ = path;
    CheckSize(contents.AsBinary().Size(), file_);
    bytes = contents.AsBinary().Load();
    if (!encoding.IsNull()) text = DecodeText(bytes->view(), CodePageFrom(encoding));
  }
  const bool decoded = text.Is(Kind::kText);
  const std::string_view source = decoded ? text.AsText().view() : bytes->view();
  CheckSize(source.size(), file_);
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                            xmlFreeParserCtxt);
  Problem problem;
  xmlCtxtSetErrorHandler(parser.get(), NoteFirstProblem, &problem);
  document_ = xmlCtxtReadMemory(parser.get(), source.data(), static_cast<int>(source.size()), nullptr,
                                decoded ? "UTF-8" : nullptr, kParsing);
  if (const xmlNode* entity = document_ == nullptr ? nullptr : FindExternalEntity(*document_)) {
    problem = {Format("The external entity '{}' is not read", TextOf(entity->name)), 1};
  }
  if (document_ != nullptr && problem.message.empty()) return;
  xmlFreeDoc(document_);
  if (problem.is_limit) throw Fault{Invalid(problem, file_)};
  throw Invalid(problem, file_);
}

bool HasElements(const xmlNode& element) {
  const xmlNode* child = element.children;
  while (child != nullptr && child->type != XML_ELEMENT_NODE) child = child->next;
  return child != nullptr;
}

std::string JoinedText(const xmlNode* first) {
  std::string text;
  for (const xmlNode* node = first; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += TextOf(node->content);
  }
  return text;
}

}  // namespace pqflow
