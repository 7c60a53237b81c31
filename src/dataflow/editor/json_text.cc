#include "dataflow/editor/json_text.h"

#include <algorithm>
#include <optional>
#include <span>

#include "format/json/json_reader.h"
#include "format/json/json_writer.h"

namespace pqflow::editor {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

struct Field {
  std::string name;
  size_t begin = 0, name_end = 0, value = 0, end = 0;
};

// An object, and one of its fields if that is there.
struct Place {
  size_t open = 0, close = 0;
  std::vector<Field> fields;
  size_t index = 0;

  const Field* field() const { return index < fields.size() ? &fields[index] : nullptr; }
};

size_t EndOfString(const std::string& json, size_t at) {
  for (++at; json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
  return at + 1;
}

// Spaces take their place, so that every offset stays.
std::string WithoutComments(std::string json) {
  for (size_t at = 0; (at = json.find_first_of("\"/", at)) != std::string::npos;) {
    if (json[at] == '"') {
      at = EndOfString(json, at);
      continue;
    }
    const size_t end = json[at + 1] == '*' ? json.find("*/", at + 2) + 2
                                           : std::min(json.find_first_of("\r\n", at), json.size());
    json.replace(at, end - at, end - at, ' ');
  }
  return json;
}

size_t EndOfValue(const std::string& json, size_t at) {
  if (!std::string_view("\"{[").contains(json[at])) return json.find_first_of(",}] \t\r\n", at);
  int depth = 0;
  do {
    depth += json[at] == '{' || json[at] == '[' ? 1 : json[at] == '}' || json[at] == ']' ? -1 : 0;
    at = json[at] == '"' ? EndOfString(json, at) : at + 1;
  } while (depth > 0);
  return at;
}

Place Find(const std::string& json, size_t open, const std::string& name) {
  Place place{.open = open};
  size_t at = json.find_first_of("\"}", open);
  for (; json[at] == '"'; at = json.find_first_of("\"}", place.fields.back().end)) {
    Field field{.begin = at, .name_end = EndOfValue(json, at)};
    field.name = ReadJson(std::string_view(json).substr(at, field.name_end - at)).AsString();
    field.value = json.find_first_not_of(kBlanks, json.find(':', field.name_end) + 1);
    field.end = EndOfValue(json, field.value);
    place.fields.push_back(std::move(field));
  }
  place.close = at;
  place.index = std::ranges::find(place.fields, name, &Field::name) - place.fields.begin();
  return place;
}

// As far down the path as there are objects. `path` keeps the names below the one that it stopped at.
Place Descend(const std::string& text, std::span<const std::string>& path) {
  const std::string json = WithoutComments(text);
  Place place = Find(json, json.find('{'), path.front());
  while (path.size() > 1 && place.field() != nullptr && json[place.field()->value] == '{') {
    path = path.subspan(1);
    place = Find(json, place.field()->value, path.front());
  }
  return place;
}

std::optional<Place> Existing(const std::string& json, std::span<const std::string> path) {
  Place place = Descend(json, path);
  return path.size() == 1 && place.field() != nullptr ? std::optional(std::move(place)) : std::nullopt;
}

// The line end and the indentation of the line that holds `at`, or a space in a text of one line.
std::string LineBreakBefore(const std::string& json, size_t at) {
  size_t feed = json.rfind('\n', at);
  if (feed == std::string::npos) return " ";
  const size_t text = json.find_first_not_of(kBlanks, feed);
  if (feed > 0 && json[feed - 1] == '\r') --feed;
  return json.substr(feed, text - feed);
}

void Append(std::string& json, const Place& place, const std::string& field) {
  if (place.fields.empty()) {
    const std::string outer = LineBreakBefore(json, place.open);
    const size_t blank = json.find_last_not_of(kBlanks, place.close - 1) + 1;
    json.replace(blank, place.close - blank, outer + (outer == " " ? "" : "  ") + field + outer);
    return;
  }
  const Field& last = place.fields.back();
  const size_t blank = json.find_last_not_of(kBlanks, last.begin - 1) + 1;
  json.insert(last.end, ',' + (blank < last.begin ? json.substr(blank, last.begin - blank) : " ") + field);
}

}  // namespace

std::string JsonString(std::string_view text) {
  std::string json;
  AppendJson(json, Value(text), [](const Error&) {});
  return json;
}

bool HasJsonObject(const std::string& json, const JsonPath& path) {
  const std::optional<Place> place = Existing(json, path);
  return place && json[place->field()->value] == '{';
}

void SetJsonField(std::string& json, const JsonPath& path, std::string_view value) {
  for (bool done = false; !done;) {
    std::span<const std::string> rest = path;
    const Place place = Descend(json, rest);
    done = rest.size() == 1;
    const std::string text(done ? value : "{}");
    if (const Field* field = place.field()) {
      json.replace(field->value, field->end - field->value, text);
    } else {
      Append(json, place, Format("{}: {}", JsonString(rest.front()), text));
    }
  }
}

void RemoveJsonField(std::string& json, const JsonPath& path) {
  const std::optional<Place> place = Existing(json, path);
  if (!place) return;
  const std::vector<Field>& fields = place->fields;
  const size_t index = place->index;
  const size_t begin = index > 0           ? fields[index - 1].end
                       : fields.size() > 1 ? fields[0].begin
                                           : place->open + 1;
  const size_t end = index > 0 ? fields[index].end : fields.size() > 1 ? fields[1].begin : place->close;
  json.erase(begin, end - begin);
}

void RenameJsonField(std::string& json, const JsonPath& path, std::string_view name) {
  const std::optional<Place> place = Existing(json, path);
  if (!place) return;
  json.replace(place->field()->begin, place->field()->name_end - place->field()->begin, JsonString(name));
}

}  // namespace pqflow::editor
