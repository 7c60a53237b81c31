#include "format/arrow/array_builder.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "format/parquet/stored_values.h"

namespace pqflow {
namespace {

constexpr size_t kInlineBytes = 12;
constexpr size_t kFirstBlockBytes = 256, kLargestBlockBytes = size_t{256} << 10;

size_t BytesOfBits(size_t bits) { return (bits + 7) / 8; }

size_t BitsPerCell(StoredKind kind) {
  using enum StoredKind;
  switch (kind) {
    case kBoolean:
      return 1;
    case kByte:
      return 8;
    case kShort:
      return 16;
    case kInteger:
    case kFloat:
    case kDate:
      return 32;
    case kDecimal:
    case kString:
    case kBinary:
      return 128;
    default:
      return 64;
  }
}

}  // namespace

void Validity::SetNull(size_t index) {
  if (!bits_) {
    bits_ = Make<Buffer>(BytesOfBits(capacity_));
    std::memset(bits_->data(), 0xFF, bits_->size());
  }
  bits_->As<uint8_t>()[index / 8] &= ~(1U << index % 8);
  ++nulls_;
}

ArrowChunk Validity::Finish(size_t length) const {
  ArrowChunk chunk{static_cast<int64_t>(length), nulls_};
  chunk.Add(bits_);
  return chunk;
}

// From the lowest bits: the length, and then the text and zeros, or its first four bytes, block and offset.
struct ArrayBuilder::View {
  uint64_t low, high;
};

ArrayBuilder::ArrayBuilder(StoredType type, size_t capacity)
    : type_(type),
      validity_(capacity),
      values_(Make<Buffer>(BytesOfBits(capacity * BitsPerCell(type.kind)))) {
  if (type.kind == StoredKind::kBoolean) std::memset(values_->data(), 0, values_->size());
}

void ArrayBuilder::Append(const Column& stored) {
  using enum StoredKind;
  switch (type_.kind) {
    case kBoolean:
      PutBits(stored);
      break;
    case kByte:
      Put<int64_t, int8_t>(stored, std::identity());
      break;
    case kShort:
      Put<int64_t, int16_t>(stored, std::identity());
      break;
    case kInteger:
    case kDate:
      Put<int64_t, int32_t>(stored, std::identity());
      break;
    case kFloat:
      Put<double, float>(stored, std::identity());
      break;
    case kDouble:
      Put<double, double>(stored, std::identity());
      break;
    case kDecimal:
      Put<TextView, __int128>(stored, [](TextView bytes) { return bytes.empty() ? 0 : LoadUnscaled(bytes); });
      break;
    case kString:
    case kBinary:
      PutViews(stored);
      break;
    default:
      Put<int64_t, int64_t>(stored, std::identity());
  }
  const std::vector<CellState>& states = stored.vector().states;
  for (size_t row = 0; !states.empty() && row < stored.size(); ++row) {
    if (states[stored.Index(row)] != CellState::kValue) validity_.SetNull(size_ + row);
  }
  size_ += stored.size();
}

void ArrayBuilder::AppendNulls(size_t count) {
  const size_t cell_bytes = BitsPerCell(type_.kind) / 8;
  std::memset(values_->data() + size_ * cell_bytes, 0, count * cell_bytes);
  for (const size_t end = size_ + count; size_ < end; ++size_) validity_.SetNull(size_);
}

ArrowChunk ArrayBuilder::Finish() const {
  ArrowChunk chunk = validity_.Finish(size_);
  chunk.Add(values_);
  if (!type_.IsByteString()) return chunk;
  for (const Ref<Buffer>& block : blocks_) chunk.Add(block);
  const Ref<Buffer> sizes = Make<Buffer>(block_sizes_.size() * sizeof(int64_t));
  std::ranges::copy(block_sizes_, sizes->As<int64_t>());
  chunk.Add(sizes);
  return chunk;
}

template <class From, class To, class Convert>
void ArrayBuilder::Put(const Column& stored, const Convert& convert) {
  const From* from = stored.vector().values<From>();
  To* to = values_->As<To>() + size_;
  const size_t rows = stored.size();
  if (stored.flat()) {
    for (size_t row = 0; row < rows; ++row) to[row] = static_cast<To>(convert(from[row]));
  } else {
    for (size_t row = 0; row < rows; ++row) to[row] = static_cast<To>(convert(from[stored.Index(row)]));
  }
}

void ArrayBuilder::PutBits(const Column& stored) {
  for (size_t row = 0, at = size_; row < stored.size(); ++row, ++at) {
    values_->As<uint8_t>()[at / 8] |= (stored.vector().values<bool>()[stored.Index(row)] ? 1U : 0U) << at % 8;
  }
}

void ArrayBuilder::PutViews(const Column& stored) {
  const Vector& texts = stored.vector();
  if (texts.size >= stored.size()) {
    TextView latest;
    View view{};
    return Put<TextView, View>(stored, [&](TextView text) {
      if (text.data != latest.data || text.size != latest.size) view = ViewOf(latest = text);
      return view;
    });
  }
  std::vector<View> distinct(texts.size);
  for (size_t index = 0; index < texts.size; ++index)
    distinct[index] = ViewOf(texts.values<TextView>()[index]);
  View* to = values_->As<View>() + size_;
  if (stored.constant()) {
    std::fill_n(to, stored.size(), distinct[0]);
  } else {
    for (size_t row = 0, rows = stored.size(); row < rows; ++row) to[row] = distinct[stored.Index(row)];
  }
}

inline ArrayBuilder::View ArrayBuilder::ViewOf(TextView text) {
  if (text.size > kInlineBytes || !text.padded() || !text.ascii()) return CopiedView(text);
  static constexpr auto kMasks = [] {
    std::array<unsigned __int128, kInlineBytes + 1> masks{};
    for (size_t size = 1; size <= kInlineBytes; ++size) masks[size] = masks[size - 1] << 8 | 0xFF;
    return masks;
  }();
  unsigned __int128 bytes = 0;
  std::memcpy(&bytes, text.data, sizeof bytes);
  bytes = (bytes & kMasks[text.size]) << 32 | text.size;
  return {static_cast<uint64_t>(bytes), static_cast<uint64_t>(bytes >> 64)};
}

ArrayBuilder::View ArrayBuilder::CopiedView(TextView text) {
  View view{text.size, 0};
  char* const inside = reinterpret_cast<char*>(&view) + sizeof text.size;
  char* copy = inside;
  if (text.size > kInlineBytes) {
    if (blocks_.empty() || block_sizes_.back() + text.size > static_cast<int64_t>(blocks_.back()->size())) {
      const size_t usual =
          blocks_.empty() ? kFirstBlockBytes : std::min(4 * blocks_.back()->size(), kLargestBlockBytes);
      blocks_.push_back(Make<Buffer>(std::max<size_t>(usual, text.size)));
      block_sizes_.push_back(0);
    }
    view.high = static_cast<uint64_t>(block_sizes_.back()) << 32 | (blocks_.size() - 1);
    copy = blocks_.back()->data() + block_sizes_.back();
    block_sizes_.back() += text.size;
  }
  std::memcpy(copy, text.data, text.size);
  if (type_.kind == StoredKind::kString && !text.ascii()) ReplaceLoneSurrogates(copy, text.size);
  if (copy != inside) std::memcpy(inside, copy, 4);
  return view;
}

}  // namespace pqflow
