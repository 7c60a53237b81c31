#include "column/cell_bytes.h"

#include <algorithm>
#include <array>

#include "column/storage.h"

namespace pqflow {
namespace {

enum class Tag : uint8_t {
  kNull,
  kLogical,
  kDouble,
  kInteger,
  kDecimal,
  kMoment,
  kDuration,
  kText,
  kError,
  kKept
};

// A text in a vector starts with a byte: its size or one of these two, each followed by four more bytes.
constexpr uint8_t kLongText = 0x7E;
constexpr uint8_t kRepeatedText = 0x7F;
constexpr uint8_t kAsciiBit = 0x80;
constexpr size_t kShortText = 16;

constexpr std::array kErrorValues{&ErrorData::reason,
                                  &ErrorData::message,
                                  &ErrorData::detail,
                                  &ErrorData::message_format,
                                  &ErrorData::message_parameters,
                                  &ErrorData::error_code};
constexpr std::array kErrorTexts{&ErrorData::excerpt, &ErrorData::file, &ErrorData::column,
                                 &ErrorData::value,   &ErrorData::hint, &ErrorData::more};
constexpr std::array kErrorFlags{&ErrorData::misread, &ErrorData::date_if_swapped};

static_assert(sizeof(ErrorData) == sizeof(Object) + kErrorValues.size() * sizeof(Value) +
                                       kErrorTexts.size() * sizeof(std::string) + sizeof(void*) +
                                       sizeof(int64_t) + /* the flags, padded */ alignof(ErrorData),
              "WriteError and ReadError must carry every field.");

void WriteText(std::string_view text, ByteWriter& out) {
  out.Put(static_cast<uint32_t>(text.size()));
  char* const room = out.Room(text.size());
  out.Wrote(room + text.copy(room, text.size()));
}

std::string_view ReadText(const char*& bytes) {
  const auto size = TakeBytes<uint32_t>(bytes);
  return {std::exchange(bytes, bytes + size), size};
}

void WriteError(const Error& error, ByteWriter& out, Unpacked& kept) {
  const ErrorData& data = *error.data();
  for (const auto field : kErrorValues) WriteCell(data.*field, out, kept);
  for (const auto field : kErrorTexts) WriteText(data.*field, out);
  const size_t site = std::ranges::find(kept.sites, data.site) - kept.sites.begin();
  if (site == kept.sites.size()) kept.sites.push_back(data.site);
  out.Put(static_cast<uint32_t>(site));
  out.Put(data.line);
  for (const auto field : kErrorFlags) out.Put(data.*field);
}

Error ReadError(const char*& bytes, const Unpacked& kept) {
  const auto data = Make<ErrorData>();
  for (const auto field : kErrorValues) (*data).*field = ReadCell(bytes, kept).value();
  for (const auto field : kErrorTexts) (*data).*field = ReadText(bytes);
  data->site = kept.sites[TakeBytes<uint32_t>(bytes)];
  data->line = TakeBytes<int64_t>(bytes);
  for (const auto field : kErrorFlags) (*data).*field = TakeBytes<bool>(bytes);
  return Error(Ref<const ErrorData>(data));
}

bool TryWriteScalar(const Value& value, ByteWriter& out) {
  const auto put = [&](Tag tag, auto payload) {
    out.Put(tag);
    out.Put(payload);
    return true;
  };
  if (value.annotated()) return false;
  switch (value.kind()) {
    case Kind::kNull:
      out.Put(Tag::kNull);
      return true;
    case Kind::kLogical:
      return put(Tag::kLogical, value.AsLogical());
    case Kind::kNumber:
      if (value.number_form() == NumberForm::kDouble) return put(Tag::kDouble, value.AsNumber());
      if (value.number_form() == NumberForm::kInteger) return put(Tag::kInteger, value.integer());
      put(Tag::kDecimal, value.decimal().mantissa);
      out.Put(static_cast<int8_t>(value.decimal().scale));
      return true;
    case Kind::kDuration:
      return put(Tag::kDuration, value.AsDuration());
    case Kind::kText:
      out.Put(Tag::kText);
      WriteText(value.AsText(), out);
      return true;
    default:
      return IsMoment(value.kind()) && put(Tag::kMoment, value.AsMoment());
  }
}

// A long text that many rows share, such as a file's name, is written once.
void WriteTexts(const TextView* texts, RowIndices indices, ByteWriter& out) {
  size_t most = 0;
  for (const RowIndex index : indices) {
    most += texts[index].size + 1 + sizeof(uint32_t);
    __builtin_prefetch(texts[index].data);
  }
  std::array<uint32_t, 32> earlier{};  // Rows, by a hash of their text's address.
  char* to = out.Room(most);
  const auto put_word = [&](uint32_t word) {
    to = std::copy_n(reinterpret_cast<const char*>(&word), sizeof word, to);
  };
  for (uint32_t row = 0; row < indices.size(); ++row) {
    const TextView text = texts[indices[row]];
    const uint8_t ascii = text.ascii() ? kAsciiBit : 0;
    if (text.size <= kShortText && text.padded()) {
      *to = static_cast<char>(text.size | ascii);
      std::memcpy(to + 1, text.data, kShortText);
      to += 1 + text.size;
      continue;
    }
    const uint32_t before =
        std::exchange(earlier[reinterpret_cast<uintptr_t>(text.data) * 0x9E3779B97F4A7C15ULL >> 59], row);
    if (const TextView& other = texts[indices[before]];
        before < row && other.data == text.data && other.size == text.size && text.size > sizeof before) {
      *to++ = kRepeatedText;
      put_word(before);
      continue;
    }
    *to++ = static_cast<char>(std::min<uint32_t>(text.size, kLongText) | ascii);
    if (text.size >= kLongText) put_word(text.size);
    to = std::copy_n(text.data, text.size, to);
  }
  out.Wrote(to);
}

const char* ReadTexts(const char* bytes, TextView* texts, size_t count) {
  for (size_t row = 0; row < count; ++row) {
    const auto first = TakeBytes<uint8_t>(bytes);
    if (first == kRepeatedText) {
      texts[row] = texts[TakeBytes<uint32_t>(bytes)];
      continue;
    }
    uint32_t size = first & ~kAsciiBit;
    if (size == kLongText) size = TakeBytes<uint32_t>(bytes);
    texts[row] = {bytes, size, TextView::kPadded | (first >= kAsciiBit ? TextView::kAscii : 0)};
    bytes += size;
  }
  return bytes;
}

template <class T>
void WriteFixed(const T* values, RowIndices indices, ByteWriter& out) {
  char* const to = out.Room(indices.size() * sizeof(T));
  for (size_t row = 0; row < indices.size(); ++row)
    std::memcpy(to + row * sizeof(T), values + indices[row], sizeof(T));
  out.Wrote(to + indices.size() * sizeof(T));
}

template <class T>
const char* ReadFixed(const char* bytes, T* values, size_t count) {
  std::memcpy(values, bytes, count * sizeof(T));
  return bytes + count * sizeof(T);
}

}  // namespace

Ref<const Buffer> ByteWriter::Finish() && {
  if (buffer_->size() - size_ > size_ / 4) return Make<Buffer>(view());
  return std::move(buffer_);
}

void WriteCell(const Lazy& cell, ByteWriter& out, Unpacked& kept) {
  if (!cell.IsPending()) {
    const Lazy& settled = cell.Settle();
    if (settled.is_error()) {
      out.Put(Tag::kError);
      return WriteError(settled.error(), out, kept);
    }
    if (TryWriteScalar(settled.value(), out)) return;
  }
  out.Put(Tag::kKept);
  out.Put(kept.cells.size());
  kept.cells.push_back(cell);
}

Lazy ReadCell(const char*& bytes, const Unpacked& kept) {
  switch (TakeBytes<Tag>(bytes)) {
    case Tag::kNull:
      break;
    case Tag::kLogical:
      return TakeBytes<bool>(bytes);
    case Tag::kDouble:
      return TakeBytes<double>(bytes);
    case Tag::kInteger:
      return Value::Integer(TakeBytes<int64_t>(bytes));
    case Tag::kDecimal:
      return Decimal{TakeBytes<__int128>(bytes), TakeBytes<uint8_t>(bytes)};
    case Tag::kMoment:
      return TakeBytes<Moment>(bytes);
    case Tag::kDuration:
      return TakeBytes<Duration>(bytes);
    case Tag::kText:
      return ReadText(bytes);
    case Tag::kError:
      return ReadError(bytes, kept);
    case Tag::kKept:
      return kept.cells[TakeBytes<size_t>(bytes)];
  }
  return {};
}

void WriteCells(const Vector& vector, RowIndices indices, ByteWriter& out, Unpacked& kept) {
  if (vector.storage == Storage::kBoxed) {
    for (const RowIndex index : indices) WriteCell(vector.At(index), out, kept);
    return;
  }
  WithCellType(vector.storage, [&]<class T>(T /*blank*/) {
    if constexpr (std::is_same_v<T, TextView>) {
      WriteTexts(vector.values<T>(), indices, out);
    } else {
      WriteFixed(vector.values<T>(), indices, out);
    }
  });
  out.Put(!vector.states.empty());
  if (vector.states.empty()) return;
  WriteFixed(vector.states.data(), indices, out);
  out.Put(!vector.errors.empty());
  if (vector.errors.empty()) return;
  for (const RowIndex index : indices) {
    if (vector.states[index] == CellState::kError) WriteError(vector.errors[index], out, kept);
  }
}

void ReadCells(const char*& bytes, const Unpacked& kept, Vector& vector, size_t begin, size_t count) {
  if (vector.storage == Storage::kBoxed) {
    for (size_t row = begin; row < begin + count; ++row) vector.cells[row] = ReadCell(bytes, kept);
    return;
  }
  WithCellType(vector.storage, [&]<class T>(T /*blank*/) {
    if constexpr (std::is_same_v<T, TextView>) {
      bytes = ReadTexts(bytes, vector.values<T>() + begin, count);
    } else {
      bytes = ReadFixed(bytes, vector.values<T>() + begin, count);
    }
  });
  if (!TakeBytes<bool>(bytes)) return;
  vector.states.resize(vector.size);
  bytes = ReadFixed(bytes, vector.states.data() + begin, count);
  if (!TakeBytes<bool>(bytes)) return;
  for (size_t row = begin; row < begin + count; ++row) {
    if (vector.states[row] == CellState::kError) vector.SetError(row, ReadError(bytes, kept));
  }
}

}  // namespace pqflow
