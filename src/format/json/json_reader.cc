#include "format/json/json_reader.h"

#include <absl/container/flat_hash_map.h>
#include <fast_float/fast_float.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <utility>

#include "column/chunks.h"
#include "format/encoding.h"
#include "format/json/json_columns.h"
#include "format/wrong_encoding.h"
#include "value/list.h"
#include "value/literal.h"
#include "value/number.h"
#include "value/number_digits.h"
#include "value/record.h"

namespace pqflow {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(Buffer::kPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::string_view kBlanks = " \t\r\n";

void CheckSize(size_t bytes) {
  if (bytes <= kMaxJsonBytes) return;
  throw Fault{DataFormatError("A JSON document cannot be longer than 4 GB.")
                  .WithHint("Split it into several files, and combine those.")};
}

// The keys of an object so far. Shapes form a tree, which objects walk down a key at a time.
struct Shape {
  Shape* parent = nullptr;
  std::string_view spelling;  // Of the last key, with its escapes.
  std::string key;
  Shape* last_child = nullptr;
  NamesRef names;
  // Where objects are read into columns: that of the last key, and this shape's number among its column's.
  JsonColumn* column = nullptr;
  RowIndex number = kNoRow;
  Shape* nested = nullptr;  // The root for objects that are the last key's value.
};

// Reads `[document]`. Inside brackets a lone number or string is a value like any other, and simdjson has no
// early complaint about the document's end, for which it would give no place.
class Reader {
 public:
  Reader(Buffer& opened, std::string path) : path_(std::move(path)) {
    CheckSize(opened.size());
    opened.Resize(opened.size() + 1);
    text_ = opened.view().substr(1, opened.size() - 2);
    opened.data()[0] = '[';
    opened.data()[opened.size() - 1] = ']';
    std::fill_n(opened.data() + opened.size(), Buffer::kPadding, ' ');
    next_ = SkipBlanks(text_.data());
  }

  Value Read(int depth = 0) {
    return ReadDocument([&](ondemand::value value) { return ReadValue(value, depth); });
  }

  Value ReadWith(const JsonLists& lists) {
    lists_ = &lists;
    return Read();
  }

  // For a document that is an array.
  Column ReadColumn(int depth) {
    CheckDepth(depth, text_.data());
    try {
      return ReadDocument([&](ondemand::value array) {
        auto budget = static_cast<int64_t>(kLeastBudget + text_.size() / 2);
        JsonColumn column(budget);
        Shape& root = shapes_.emplace_back();
        size_t rows = 0;
        for (auto item : Take(array.get_array())) ReadInto(column, root, rows++, Take(item), depth + 1);
        PassClosingBracket();
        return column.Finish(rows);
      });
    } catch (const JsonTooSparse&) {
      return ColumnOfList(Read(depth));
    }
  }

 private:
  static constexpr size_t kLeastBudget = 1024;

  template <class ReadOne>
  std::invoke_result_t<ReadOne, ondemand::value> ReadDocument(const ReadOne& read) {
    const size_t size = text_.size() + 2;
    if (parser_.iterate(text_.data() - 1, size, size + Buffer::kPadding).get(document_) !=
        simdjson::SUCCESS) {
      FailInString();
    }
    ondemand::array outer = Take(document_.get_array());
    auto value = read(Take(outer.at(0)));
    if (next_ > end()) FailAt(next_);
    if (next_ == end()) return value;
    const bool another = *next_ == '{' || *next_ == '[';
    throw Locate("We found extra characters at the end of JSON input.", next_)
        .WithHint(another ? "This looks like JSON Lines, which has a document on each line. Read it with "
                            "List.Transform(Lines.FromBinary(source), Json.Document)."
                          : "A JSON document is one value, with nothing after it.");
  }

  const char* end() const { return text_.data() + text_.size(); }

  const char* SkipBlanks(const char* at) const {
    while (at < end() && kBlanks.contains(*at)) ++at;
    return at;
  }

  Error Locate(std::string_view message, const char* at) const {
    constexpr size_t kShownBytes = 40;
    const std::string_view before = text_.substr(0, at - text_.data());
    const std::string_view rest = text_.substr(before.size());
    const std::string shown = DecodeText(rest.substr(0, std::min(rest.find_first_of("\r\n"), kShownBytes)));
    const std::string character = FromUtf16(ToUtf16(shown).substr(0, 1));
    Error error =
        DataFormatError(message, MakeRecord({{"Value", character}, {"Position", CountUnits(before)}}));
    ErrorData& data = error.Edit();
    data.file = path_;
    data.line = 1 + std::count(before.begin(), before.end(), '\n');
    data.value = Format("{} at line {}, character {}", rest.empty() ? "the end" : Brief(shown), data.line,
                        1 + CountUnits(before.substr(before.rfind('\n') + 1)));
    return error;
  }

  static size_t CountUnits(std::string_view text) {
    return TextView{text.data(), static_cast<uint32_t>(text.size())}.Length();
  }

  [[noreturn]] void FailAt(const char* at, std::string hint = {}) const {
    const char* first = SkipBlanks(text_.data());
    if (at >= end()) {
      throw Locate("We reached the end of the buffer.", end())
          .WithHint(first == end() ? "The JSON document is empty." : "The JSON document is cut short.");
    }
    if (*first == '<') hint = "This looks like HTML or XML, not JSON.";
    if (text_.substr(0, 4).contains('\0')) {
      hint = "If this is UTF-16, pass TextEncoding.Utf16 as the second argument.";
    }
    throw Locate("We found an unexpected character in the JSON input.", at).WithHint(std::move(hint));
  }

  // simdjson's first pass finds a string that is left open or holds a control character, but not its place.
  [[noreturn]] void FailInString() const {
    bool quoted = false;
    const char* at = text_.data();
    for (; at < end() && !(quoted && static_cast<uint8_t>(*at) < ' '); at += *at == '\\' ? 2 : 1) {
      quoted ^= *at == '"';
    }
    FailAt(at,
           "Inside a JSON string, a line break or tab must be written as \\n or \\t. Is a quote missing?");
  }

  [[noreturn]] void FailAtNext() const { FailAt(*next_ == ',' ? SkipBlanks(next_ + 1) : next_); }

  template <class T>
  T Take(simdjson::simdjson_result<T> result) const {
    if (result.error() != simdjson::SUCCESS) FailAtNext();
    return std::move(result).value_unsafe();
  }

  Value ReadValue(ondemand::value value, int depth) {
    const std::string_view token = value.raw_json_token();
    next_ = token.data() + token.size();
    const char first = *token.data();
    if (first == '"') return ReadText(value, token.data());
    if (first != '{' && first != '[') return ReadWord(token);
    CheckDepth(depth, token.data());
    Value nested = first == '{' ? ReadObject(Take(value.get_object()), depth + 1, token.data())
                                : ReadArray(Take(value.get_array()), depth + 1);
    PassClosingBracket();
    if (lists_ == nullptr) return nested;
    const auto list = lists_->find(token.data() - text_.data());
    return list == lists_->end() ? nested : list->second;
  }

  // As ReadValue, into a row of a column. `root` is that of the column's shapes.
  void ReadInto(JsonColumn& column, Shape& root, size_t row, ondemand::value value, int depth) {
    const std::string_view token = value.raw_json_token();
    next_ = token.data() + token.size();
    if (*token.data() == '"') return column.BuilderAt(row).AppendText(ReadText(value, token.data()));
    if (*token.data() != '{') {
      const Value plain = *token.data() == '[' ? ReadValue(value, depth) : ReadWord(token);
      ColumnBuilder& cells = column.BuilderAt(row);
      if (plain.Is(Kind::kLogical)) return cells.AppendLogical(plain.AsLogical());
      const bool is_double = plain.Is(Kind::kNumber) && plain.number_form() == NumberForm::kDouble;
      return is_double ? cells.AppendNumber(plain.AsNumber()) : cells.Append(plain);
    }
    CheckDepth(depth, token.data());
    Shape* shape = &root;
    for (auto member : Take(value.get_object())) {
      ondemand::field field = Take(member);
      shape = Extend(*shape, field);
      if (shape->column == nullptr) {
        shape->column = &column.Member(shape->key);
        shape->nested = &shapes_.emplace_back();
      }
      ReadInto(*shape->column, *shape->nested, row, field.value(), depth + 1);
    }
    if (shape->number == kNoRow) shape->number = column.AddShape(NamesOf(*shape, token.data()));
    column.AddObject(row, shape->number);
  }

  void CheckDepth(int depth, const char* bracket) const {
    if (depth >= kMaxJsonDepth) {
      throw Fault{Locate(Format("The JSON input is nested more than {} deep.", kMaxJsonDepth), bracket)};
    }
    CheckStack();
  }

  void PassClosingBracket() {
    if (document_.current_location().get(next_) != simdjson::SUCCESS) next_ = end() + 1;
  }

  std::string_view ReadText(ondemand::value& value, const char* quote) const {
    std::string_view text;
    if (value.get_wobbly_string().get(text) == simdjson::SUCCESS) return text;
    FailAt(quote, "This string has a backslash that starts no escape. A real one is written twice.");
  }

  Value ReadWord(std::string_view word) const {
    while (!word.empty() && static_cast<uint8_t>(word.back()) <= ' ' && word.back() != 0)
      word.remove_suffix(1);
    double number = 0;
    const char* last = word.data() + word.size();
    if (fast_float::from_chars(word.data(), last, number, fast_float::chars_format::json).ptr == last &&
        !word.empty()) {
      return word.size() <= kSafeDoubleDigits ? number : NumberFromLiteral(word);
    }
    if (word == "null") return {};
    if (word == "true" || word == "false") return word == "true";
    // Not JSON, but many programs write them.
    if (word == "NaN") return std::nan("");
    if (word == "Infinity" || word == "-Infinity") return word[0] == '-' ? -HUGE_VAL : HUGE_VAL;
    FailAt(word.data());
  }

  Value ReadArray(ondemand::array array, int depth) {
    const size_t begin = pending_.size();
    for (auto item : array) pending_.emplace_back(ReadValue(Take(item), depth));
    return MakeList(TakePending(begin));
  }

  Value ReadObject(ondemand::object object, int depth, const char* brace) {
    const size_t begin = pending_.size();
    Shape* shape = &shapes_.front();
    for (auto member : object) {
      ondemand::field field = Take(member);
      shape = Extend(*shape, field);
      pending_.emplace_back(ReadValue(field.value(), depth));
    }
    if (!shape->names) shape->names = NamesOf(*shape, brace);
    return MakeRecord(shape->names, TakePending(begin));
  }

  std::vector<Lazy> TakePending(size_t begin) {
    const auto first = pending_.begin() + static_cast<ptrdiff_t>(begin);
    std::vector<Lazy> items(std::make_move_iterator(first), std::make_move_iterator(pending_.end()));
    pending_.resize(begin);
    return items;
  }

  // Whether a key has the spelling of an earlier one. The text is padded, so whole words may be compared.
  bool IsKey(const char* key, std::string_view spelling) const {
    if (std::cmp_greater_equal(spelling.size(), end() - key)) return false;
    const auto differences = [&](size_t at) {
      uint64_t ours = 0;
      uint64_t theirs = 0;
      std::memcpy(&ours, key + at, sizeof ours);
      std::memcpy(&theirs, spelling.data() + at, sizeof theirs);
      return ours ^ theirs;
    };
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= spelling.size(); at += sizeof(uint64_t)) {
      if (differences(at) != 0) return false;
    }
    // The rest, with the closing quote.
    return differences(at) << (56 - 8 * (spelling.size() - at)) == 0;
  }

  Shape* Extend(Shape& shape, ondemand::field& field) {
    if (shape.last_child != nullptr && IsKey(field.key().raw(), shape.last_child->spelling))
      return shape.last_child;
    const std::string_view spelling = field.escaped_key();
    Shape*& child = children_[{&shape, spelling}];
    if (child == nullptr) {
      child = &shapes_.emplace_back(&shape, spelling, std::string(Take(field.unescaped_key(true))));
    }
    return shape.last_child = child;
  }

  NamesRef NamesOf(const Shape& shape, const char* brace) const {
    std::vector<std::string> keys;
    for (const Shape* at = &shape; at->parent != nullptr; at = at->parent) keys.push_back(at->key);
    std::reverse(keys.begin(), keys.end());
    try {
      return MakeNames(keys);
    } catch (const Error&) {
      std::sort(keys.begin(), keys.end());
      const std::string& twice = *std::adjacent_find(keys.begin(), keys.end());
      throw Locate(Format("We found a duplicate name '{}' in the JSON input.", twice), brace);
    }
  }

  std::string path_;
  std::string_view text_;
  const char* next_;  // The token after the last one that was read.
  const JsonLists* lists_ = nullptr;
  ondemand::parser parser_;
  ondemand::document document_;
  std::vector<Lazy> pending_;  // The items so far of every array and object that is open.
  std::deque<Shape> shapes_{1};
  absl::flat_hash_map<std::pair<const Shape*, std::string_view>, Shape*> children_;
};

}  // namespace

Value ReadJson(std::string_view text) {
  text.remove_prefix(DetectEncoding(text, kUtf8).mark_size);
  Buffer opened(1 + text.size());
  text.copy(opened.data() + 1, text.size());
  ReplaceLoneSurrogates(opened.data() + 1, text.size());
  return Reader(opened, {}).Read();
}

Value ReadJson(const Context& context, const Value& source, int code_page) {
  const Binary& binary = source.AsBinary();
  const size_t size = binary.Size();
  CheckSize(size);
  const Encoding encoding = ReadEncoding(context, source, code_page);
  Buffer opened(1 + size);
  opened.Resize(1 + binary.ReadAt(encoding.mark_size, opened.data() + 1, size));
  Decoder decoder(encoding.code_page);
  decoder.Decode(opened, 1, true);
  CheckEncoding(context, source, decoder);
  return Reader(opened, binary.Path()).Read();
}

Ref<Buffer> JsonItemsText(std::string_view items) {
  auto text = Make<Buffer>(items.size() + 3);  // The first byte is the reader's.
  text->data()[1] = '[';
  text->data()[2 + items.copy(text->data() + 2, items.size())] = ']';
  return text;
}

Column ReadJsonItems(Buffer& text, int depth) {
  Column items = Reader(text, {}).ReadColumn(depth);
  if (items.size() == 0) throw DataFormatError("An array has a comma without an item.");
  return items;
}

Value ReadJsonOutline(std::string_view text, const JsonLists& lists) {
  Buffer opened(1 + text.size());
  text.copy(opened.data() + 1, text.size());
  return Reader(opened, {}).ReadWith(lists);
}

}  // namespace pqflow
