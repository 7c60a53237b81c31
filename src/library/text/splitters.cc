// library/text/splitters.cc: the Splitter functions, Text.Split and Text.SplitAny.
#include "library/arguments.h"
#include "library/text/character_set.h"
#include "library/text/layout.h"
#include "library/text/parts.h"
#include "library/text/splitter.h"
#include "library/text/units.h"
#include "library/text/whole_splitter.h"
#include "value/list.h"
#include "value/per_thread.h"
#include "value/type.h"

namespace pqflow {
namespace {

enum class Quotes : uint8_t { kPlainText, kAnywhere, kAfterDelimiter };

Quotes QuotesIn(const Value& quote_style) {
  return QuotesFrom(quote_style) ? Quotes::kAnywhere : Quotes::kPlainText;
}
bool FlagFrom(const Value& flag) { return !flag.IsNull() && flag.AsLogical(); }

struct Delimiter {
  size_t begin = kNotFound;
  size_t end = kNotFound;
};

// Splitting from the end is splitting the mirror image, so subclasses only search forwards.
class DelimitedSplitter : public Splitter {
 protected:
  DelimitedSplitter(Quotes quotes, bool from_end) : quotes_(quotes), from_end_(from_end) {}

  // The first delimiter at or after byte `from` that can end piece number `piece`.
  virtual Delimiter FindDelimiter(std::string_view text, size_t from, size_t piece) const = 0;

 private:
  void Split(TextView original, Pieces& pieces) const override {
    PQFLOW_THREAD_LOCAL std::string mirror;
    std::string_view text = original;
    if (from_end_) {
      mirror = text;
      std::reverse(mirror.begin(), mirror.end());
      text = mirror;
    }
    size_t quote = quotes_ == Quotes::kPlainText ? kNotFound : text.find('"');
    for (size_t begin = 0, piece = 0; begin != kNotFound; ++piece) {
      Delimiter delimiter = FindDelimiter(text, begin, piece);
      if (quote < begin) quote = text.find('"', begin);
      if (quote < delimiter.begin && (quotes_ == Quotes::kAnywhere || quote == begin)) {
        std::string& unquoted = Scratch();
        delimiter = ReadQuoted(text, begin, piece, delimiter, unquoted);
        if (from_end_) std::reverse(unquoted.begin(), unquoted.end());
        pieces.Add(TextResult::Made(unquoted));
      } else {
        const size_t end = std::min(delimiter.begin, text.size());
        pieces.Add(original.Part({original.data + (from_end_ ? text.size() - end : begin), end - begin}));
      }
      begin = delimiter.end;
    }
    if (from_end_) pieces.Reverse();
  }

  // Returns the first delimiter outside quotes. `delimiter` is the first of all.
  Delimiter ReadQuoted(std::string_view text, size_t begin, size_t piece, Delimiter delimiter,
                       std::string& unquoted) const {
    bool quoted = false;
    for (size_t at = begin; at < text.size(); ++at) {
      if (!quoted && delimiter.begin < at) delimiter = FindDelimiter(text, at, piece);
      if (!quoted && delimiter.begin == at) return delimiter;
      if (text[at] != '"' || (!quoted && at != begin && quotes_ == Quotes::kAfterDelimiter)) {
        unquoted += text[at];
      } else if (quoted && text.substr(at + 1).starts_with('"')) {
        unquoted += text[++at];
      } else {
        quoted = !quoted;
      }
    }
    return {};
  }

  Quotes quotes_;
  bool from_end_;
};

// Cuts at any of the delimiters, or at each once, in turn. An empty delimiter matches nowhere.
class TextDelimiterSplitter final : public DelimitedSplitter {
 public:
  enum class Use : uint8_t { kAny, kEach };

  TextDelimiterSplitter(std::vector<std::string> delimiters, Use use, Quotes quotes, bool from_end)
      : DelimitedSplitter(quotes, from_end), delimiters_(std::move(delimiters)), use_(use) {
    for (std::string& delimiter : delimiters_) {
      if (from_end) std::reverse(delimiter.begin(), delimiter.end());
      if (!delimiter.empty()) starts_delimiter_[static_cast<uint8_t>(delimiter[0])] = true;
    }
  }

 private:
  static Delimiter FindOne(std::string_view text, size_t from, std::string_view delimiter) {
    const size_t at = delimiter.empty() ? kNotFound : FindBytes(text, delimiter, from);
    return at == kNotFound ? Delimiter() : Delimiter{at, at + delimiter.size()};
  }

  Delimiter FindDelimiter(std::string_view text, size_t from, size_t piece) const override {
    if (use_ == Use::kEach)
      return piece < delimiters_.size() ? FindOne(text, from, delimiters_[piece]) : Delimiter();
    if (delimiters_.size() == 1) return FindOne(text, from, delimiters_[0]);
    for (size_t at = from; at < text.size(); ++at) {
      if (!starts_delimiter_[static_cast<uint8_t>(text[at])]) continue;
      for (const std::string& delimiter : delimiters_) {
        if (!delimiter.empty() && text.substr(at).starts_with(delimiter)) return {at, at + delimiter.size()};
      }
    }
    return {};
  }

  std::vector<std::string> delimiters_;
  Use use_;
  std::array<bool, 256> starts_delimiter_{};
};

// Cuts at each character of a set, or at each run of them.
class CharacterSplitter final : public DelimitedSplitter {
 public:
  CharacterSplitter(CharacterSet characters, bool by_runs, Quotes quotes)
      : DelimitedSplitter(quotes, false), characters_(std::move(characters)), by_runs_(by_runs) {}

 private:
  Delimiter FindDelimiter(std::string_view text, size_t from, size_t /*piece*/) const override {
    Delimiter found;
    for (size_t at = from; at < text.size();) {
      const size_t start = at;
      const bool listed = characters_.Contains(NextCharacter(text, at));
      if (listed) found = {std::min(found.begin, start), at};
      if (found.begin != kNotFound && !(listed && by_runs_)) break;
    }
    return found;
  }

  CharacterSet characters_;
  bool by_runs_;
};

class RangeSplitter final : public Splitter {
 public:
  RangeSplitter(std::vector<UnitRange> ranges, bool from_end)
      : ranges_(std::move(ranges)), from_end_(from_end) {}

 private:
  void Split(TextView text, Pieces& pieces) const override {
    const size_t length = from_end_ ? text.Length() : 0;
    for (UnitRange range : ranges_) {
      if (from_end_) {
        const size_t end = length - std::min(range.offset, length);
        range.count = std::min(range.count, end);
        range.offset = end - range.count;
      }
      pieces.Add(Slice(text, range.offset, range.count));
    }
    if (from_end_) pieces.Reverse();
  }

  std::vector<UnitRange> ranges_;
  bool from_end_;
};

// Adds the units from each cut to the next, for cuts that `next_cut(previous)` gives until the end.
template <class NextCut>
void SplitAtCuts(TextView text, std::u16string_view units, Pieces& pieces, const NextCut& next_cut) {
  const size_t length = text.Length();
  size_t begin = 0;
  do {
    const size_t count = std::min(next_cut(begin), length) - begin;
    pieces.Add(text.ascii() ? Slice(text, begin, count)
                            : TextResult::Made(Scratch() = FromUtf16(units.substr(begin, count))));
    begin += count;
  } while (begin < length);
}

std::u16string UnitsUnlessAscii(TextView text) { return text.ascii() ? std::u16string() : ToUtf16(text); }

class RepeatedLengthSplitter final : public Splitter {
 public:
  RepeatedLengthSplitter(size_t length, bool from_end) : length_(length), from_end_(from_end) {}

 private:
  void Split(TextView text, Pieces& pieces) const override {
    const size_t odd = from_end_ ? text.Length() % length_ : 0;
    SplitAtCuts(text, UnitsUnlessAscii(text), pieces,
                [&](size_t cut) { return cut < odd ? odd : cut + length_; });
  }

  size_t length_;
  bool from_end_;
};

// A list of characters, or a function that tests one.
class CharacterTest {
 public:
  explicit CharacterTest(const Value& test)
      : function_(test.Is(Kind::kFunction) ? test : Value()),
        listed_(calls_back() ? CharacterSet({}) : CharacterSet::From(test)) {}

  bool calls_back() const { return !function_.IsNull(); }
  bool operator()(char16_t unit) const {
    return calls_back() ? function_.AsFunction()(FromUtf16({&unit, 1})).AsLogical() : listed_.Contains(unit);
  }

 private:
  Value function_;
  CharacterSet listed_;
};

class TransitionSplitter final : public Splitter {
 public:
  TransitionSplitter(const Value& before, const Value& after) : before_(before), after_(after) {}

 private:
  bool IsCheap() const override { return !before_.calls_back() && !after_.calls_back(); }

  void Split(TextView text, Pieces& pieces) const override {
    const std::u16string units = UnitsUnlessAscii(text);
    const size_t length = text.Length();
    const auto unit = [&](size_t at) -> char16_t { return text.ascii() ? text.data[at] : units[at]; };
    SplitAtCuts(text, units, pieces, [&](size_t cut) {
      for (++cut; cut < length && !(before_(unit(cut - 1)) && after_(unit(cut)));) ++cut;
      return cut;
    });
  }

  CharacterTest before_;
  CharacterTest after_;
};

using Use = TextDelimiterSplitter::Use;

Value ByDelimiter(Context& /*context*/, Arguments arguments) {
  Quotes quotes = QuotesIn(arguments[1]);
  const int csv_style = arguments[2].IsNull() ? 1 : arguments[2].AsInt32();
  if (csv_style != 0 && csv_style != 1) throw ArgumentOutOfRange("csvStyle", arguments[2]);
  if (csv_style == 0 && quotes == Quotes::kAnywhere) quotes = Quotes::kAfterDelimiter;
  return Make<TextDelimiterSplitter>(std::vector{arguments[0].AsString()}, Use::kAny, quotes, false);
}

template <Use kUse>
Value ByDelimiters(Context& /*context*/, Arguments arguments) {
  return Make<TextDelimiterSplitter>(NamesFrom(arguments[0]), kUse, QuotesIn(arguments[1]),
                                     FlagFrom(arguments[2]));
}

Value ByWhiteSpace(Context& /*context*/, Arguments arguments) {
  return Make<CharacterSplitter>(CharacterSet::WhiteSpace(), true, QuotesIn(arguments[0]));
}

template <auto RangesFrom>
Value ByRanges(Context& /*context*/, Arguments arguments) {
  return Make<RangeSplitter>(RangesFrom(arguments[0]), FlagFrom(arguments[1]));
}

Value ByRepeatedLengths(Context& /*context*/, Arguments arguments) {
  if (arguments[0].AsInt32() < 1) throw ArgumentOutOfRange("length", arguments[0]);
  return Make<RepeatedLengthSplitter>(arguments[0].AsInt32(), FlagFrom(arguments[1]));
}

Value ByNothing(Context& /*context*/, Arguments /*arguments*/) { return Make<WholeSplitter>(); }

Value SplitText(Context& /*context*/, Arguments arguments) {
  const TextView text = arguments[0].AsText();
  const TextView separator = arguments[1].AsText();
  std::vector<Lazy> items;
  std::string_view rest = text;
  for (size_t at = 0; !separator.empty() && (at = FindBytes(rest, separator)) != kNotFound;) {
    items.emplace_back(text.Part(rest.substr(0, at)));
    rest.remove_prefix(at + separator.size);
  }
  items.emplace_back(text.Part(rest));
  return MakeList(std::move(items));
}

Column SplitTextColumn(Context& /*context*/, std::span<const Column> arguments, size_t rows) {
  const Column& separator = arguments[1];
  if (!separator.constant() || separator.storage() != Storage::kText || !separator.vector().states.empty() ||
      !arguments[0].vector().states.empty()) {
    return {};
  }
  return TextDelimiterSplitter({separator.At(0).value().AsString()}, Use::kAny, Quotes::kPlainText, false)
      .CallOnColumns(arguments.first(1), rows);
}

Value SplitTextAtAny(Context& /*context*/, Arguments arguments) {
  return CharacterSplitter(CharacterSet(ToUtf16(arguments[1].AsText())), false,
                           Quotes::kPlainText)(arguments[0]);
}

}  // namespace

void AddSplitters(Library& library) {
  const auto add = [&](std::string_view signature, std::string_view summary, FunctionBody body) {
    library.Function({signature, summary, Trait::kCheap}, body);
  };
  library.Function(
      {"Text.Split(text as text, separator as text) as list",
       "The pieces between separators, empty ones included. Quotes mean nothing.", Trait::kCheap},
      SplitText, SplitTextColumn);
  add("Text.SplitAny(text as text, separators as text) as list",
      "As Text.Split, with each character of `separators` as a separator.", SplitTextAtAny);
  add("Splitter.SplitByNothing() as function", "A splitter that puts any value, whole, in a list of one.",
      ByNothing);
  add("Splitter.SplitTextByDelimiter(delimiter as text, optional quoteStyle as nullable number, optional "
      "csvStyle as nullable number) as function",
      "A splitter that cuts at every delimiter. Quotes hide delimiters and are removed, except under "
      "QuoteStyle.None.",
      ByDelimiter);
  add("Splitter.SplitTextByAnyDelimiter(delimiters as list, optional quoteStyle as nullable number, optional "
      "startAtEnd as nullable logical) as function",
      "A splitter that cuts wherever one of the delimiters stands.", ByDelimiters<Use::kAny>);
  add("Splitter.SplitTextByEachDelimiter(delimiters as list, optional quoteStyle as nullable number, "
      "optional startAtEnd as nullable logical) as function",
      "A splitter that cuts once at each delimiter in turn, and leaves the rest whole.",
      ByDelimiters<Use::kEach>);
  add("Splitter.SplitTextByWhitespace(optional quoteStyle as nullable number) as function",
      "A splitter that cuts at each run of white space.", ByWhiteSpace);
  add("Splitter.SplitTextByLengths(lengths as list, optional startAtEnd as nullable logical) as function",
      "A splitter that takes one piece of each length, and drops the rest.", ByRanges<RangesFromLengths>);
  add("Splitter.SplitTextByPositions(positions as list, optional startAtEnd as nullable logical) as function",
      "A splitter that starts a piece at each position.", ByRanges<RangesFromPositions>);
  add("Splitter.SplitTextByRanges(ranges as list, optional startAtEnd as nullable logical) as function",
      "A splitter that takes a piece for each `{offset, length}`. A null length runs to the end.",
      ByRanges<RangesFromPairs>);
  add("Splitter.SplitTextByRepeatedLengths(length as number, optional startAtEnd as nullable logical) as "
      "function",
      "A splitter that cuts after every `length` characters.", ByRepeatedLengths);
  add("Splitter.SplitTextByCharacterTransition(before as anynonnull, after as anynonnull) as function",
      "A splitter that cuts where a `before` character meets an `after` one. Each is a list of characters, "
      "or a "
      "function that tests one.",
      [](Context&, Arguments tests) -> Value { return Make<TransitionSplitter>(tests[0], tests[1]); });
}

}  // namespace pqflow
