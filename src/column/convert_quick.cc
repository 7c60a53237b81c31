// column/convert_quick.cc: gives each cell a 64-bit lane, and parses its first and last eight bytes without
// branches.
#include "column/convert_quick.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

// Three x86 targets are enough, and compile sooner. The scalable ones cannot keep vectors in structs.
#define HWY_DISABLED_TARGETS                                                                                 \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV | \
   HWY_SCALAR)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column/convert_quick.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pqflow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little);

constexpr size_t kWordBytes = 8;
constexpr size_t kMaxLanes = Buffer::kPadding / kWordBytes;
constexpr size_t kBlockCells = 256;
constexpr uint64_t kEachByte = 0x0101010101010101;

constexpr hn::CappedTag<uint64_t, kMaxLanes> kWords;
constexpr hn::RebindToSigned<decltype(kWords)> kIntegers;
constexpr hn::RebindToFloat<decltype(kWords)> kDoubles;
constexpr hn::Repartition<uint32_t, decltype(kWords)> kHalves;
constexpr hn::Repartition<int32_t, decltype(kWords)> kSignedHalves;
constexpr hn::Repartition<int16_t, decltype(kWords)> kPairs;
constexpr hn::Repartition<uint8_t, decltype(kWords)> kBytes;
constexpr hn::Repartition<int8_t, decltype(kWords)> kSignedBytes;

using Words = hn::Vec<decltype(kWords)>;
using Mask = hn::Mask<decltype(kWords)>;

HWY_INLINE Words All(uint64_t word) { return hn::Set(kWords, word); }
HWY_INLINE Mask IsZero(Words words) { return hn::Eq(words, hn::Zero(kWords)); }
// Every lane that is compared is below 2^63, and most instruction sets compare only signed lanes quickly.
HWY_INLINE Mask Below(Words words, Words limit) {
  return hn::RebindMask(kWords, hn::Lt(hn::BitCast(kIntegers, words), hn::BitCast(kIntegers, limit)));
}
// Of lanes and a factor below 2^32.
HWY_INLINE Words Times(Words words, Words factor) {
  return hn::MulEven(hn::BitCast(kHalves, words), hn::BitCast(kHalves, factor));
}
HWY_INLINE Words Times(Words words, uint32_t factor) { return Times(words, All(factor)); }
template <int kFirst, int kCount = 1>
HWY_INLINE Words BytesAt(Words words) {
  return hn::ShiftRight<8 * kFirst>(words) & All((uint64_t{1} << 8 * kCount) - 1);
}

// In a cell's words each digit has become its value, and any other letter this.
HWY_INLINE Words Letter(char letter) { return All(static_cast<uint8_t>(letter ^ '0')); }

// The low bit of each byte that is no digit. A byte beyond ASCII may also mark the next one.
HWY_INLINE Words MarkOthers(Words words) {
  return hn::ShiftRight<7>((words + All(kEachByte * 0x76)) | words) & All(kEachByte);
}

// Eight digits as four numbers of 16 bits.
HWY_INLINE auto SumPairs(Words digits) {
  const auto weights = hn::BitCast(kSignedBytes, All(0x010A010A010A010A));
  return hn::SatWidenMulPairwiseAdd(kPairs, hn::BitCast(kBytes, digits), weights);
}

// Eight digits as one number.
HWY_INLINE Words SumDigits(Words digits) {
  const auto weights = hn::BitCast(kPairs, All(0x0001006400010064));
  const Words fours = hn::BitCast(kWords, hn::WidenMulPairwiseAdd(kSignedHalves, SumPairs(digits), weights));
  return Times(fours, 10'000) + hn::ShiftRight<32>(fours);
}

// The first and the last eight bytes of cells. In a shorter cell, `last` starts with zeros.
struct Cells {
  HWY_INLINE Cells(const uint32_t* sizes, const uint64_t* bytes)
      : size(hn::PromoteTo(kWords, hn::Load(hn::Rebind<uint32_t, decltype(kWords)>(), sizes))) {
    Words second;
    hn::LoadInterleaved2(kWords, bytes, first, second);
    first = first ^ All(kEachByte * '0');
    second = second ^ All(kEachByte * '0');
    spare_bits = hn::ShiftLeft<3>(hn::Zero(kWords) - size) & All(63);
    last = (second << spare_bits) | (hn::ShiftRight<1>(first) >> (All(63) - spare_bits));
    last = hn::IfThenElse(Below(All(kWordBytes), size), last, first << spare_bits);
  }

  Words spare_bits;  // After the end, in the word that holds it.
  Words size, first, last;
};

// Such a cell is declined, so that the loss of its zeros is counted.
HWY_INLINE Mask HasLeadingZero(const Cells& cells) {
  return hn::And(IsZero(cells.first & All(0xF0FF)), Below(All(1), cells.size));
}

// `parse` stores its results at `index`, and returns which of them are good.
template <class Parse>
HWY_INLINE std::vector<RowIndex> ReadCells(std::span<const TextView> cells, const Parse& parse) {
  std::vector<RowIndex> declined;
  HWY_ALIGN std::array<uint32_t, kBlockCells> sizes{};
  HWY_ALIGN std::array<uint64_t, 2 * kBlockCells> bytes{};
  for (size_t begin = 0; begin < cells.size(); begin += kBlockCells) {
    const size_t count = std::min(kBlockCells, cells.size() - begin);
    HWY_UNROLL(4)
    for (size_t index = 0; index < count; ++index) {
      const TextView cell = cells[begin + index];
      if (HWY_UNLIKELY(!cell.padded())) {
        sizes[index] = 0;
        continue;
      }
      sizes[index] = cell.size;
      std::memcpy(&bytes[2 * index], cell.data, 2 * kWordBytes);
    }
    for (size_t index = 0; index < count; index += hn::Lanes(kWords)) {
      const Cells some(&sizes[index], &bytes[2 * index]);
      const Mask good = parse(some, begin + index);
      if (HWY_LIKELY(hn::AllTrue(kWords, good))) continue;
      for (uint64_t bad = hn::BitsFromMask(kWords, hn::Not(good)); bad != 0; bad &= bad - 1) {
        const size_t cell = index + std::countr_zero(bad);
        if (cell < count) declined.push_back(static_cast<RowIndex>(begin + cell));
      }
    }
  }
  return declined;
}

// A cell as sixteen bytes, with zeros in front and in place of a minus sign.
struct Aligned {
  HWY_INLINE explicit Aligned(const Cells& cells)
      : negative(hn::Eq(BytesAt<0>(cells.first), Letter('-'))),
        figures(cells.size - hn::IfThenElseZero(negative, All(1))),
        fits(Below(cells.size, All(2 * kWordBytes + 1))) {
    const Words unsigned_first = cells.first ^ hn::IfThenElseZero(negative, Letter('-'));
    const Words head = unsigned_first << cells.spare_bits;
    const Mask is_long = Below(All(kWordBytes), cells.size);
    high = hn::IfThenElseZero(is_long, head);
    low = hn::IfThenElse(is_long, cells.last, head);
  }

  HWY_INLINE auto Signed(Words magnitude) const {
    return hn::BitCast(kIntegers, hn::IfThenElse(negative, hn::Zero(kWords) - magnitude, magnitude));
  }

  Mask negative;
  Words figures;  // The size without the sign.
  Mask fits;
  Words high, low;
};

// Eight bytes that may hold a decimal separator.
struct Part {
  HWY_INLINE Part(Words bytes, Words separators) {
    const Words marks = MarkOthers(bytes);
    const Words marked = hn::ShiftLeft<8>(marks) - marks;
    whole = IsZero(marks);
    const Words before = hn::IfThenZeroElse(whole, marks - All(1));
    // The digits before the separator move up over it.
    value = SumDigits(hn::AndNot(before | marked, bytes) | hn::ShiftLeft<8>(bytes & before));
    // Read as a digit, the mark is the power of ten to divide by.
    scale = SumDigits(marks);
    faults = ((bytes ^ separators) & marked) | (marks & before);
  }

  Mask whole;
  Words value, scale, faults;
};

// Four digits of the year, two of the month and two of the day.
struct DateDigits {
  Words digits;
  Mask shaped;
};

HWY_INLINE DateDigits YearFirst(const Cells& cells, char separator) {
  const Words strays =
      (BytesAt<4>(cells.first) ^ Letter(separator)) | (BytesAt<7>(cells.first) ^ Letter(separator));
  return {BytesAt<0, 4>(cells.first) | hn::ShiftLeft<32>(BytesAt<5, 2>(cells.first)) |
              hn::ShiftLeft<48>(BytesAt<6, 2>(cells.last)),
          IsZero(strays | (cells.size ^ All(10)))};
}

// The day and the month have one digit or two.
HWY_INLINE DateDigits YearLast(const Cells& cells, DateLayout layout) {
  const Words separator = Letter(layout.separator);
  const Mask first_is_short = hn::Eq(BytesAt<1>(cells.first), separator);
  const Words start = hn::IfThenElse(first_is_short, hn::ShiftLeft<8>(cells.first), cells.first);
  const Words size = cells.size + hn::IfThenElseZero(first_is_short, All(1));
  const Mask second_is_short = hn::Eq(size, All(9));
  Words month = BytesAt<0, 2>(start);
  Words day = hn::IfThenElse(second_is_short, hn::ShiftLeft<8>(BytesAt<3>(start)), BytesAt<3, 2>(start));
  if (layout.order == DateOrder::kDayMonthYear) std::swap(month, day);
  const Words strays = (BytesAt<2>(start) ^ separator) | (BytesAt<3>(cells.last) ^ separator);
  return {hn::ShiftRight<32>(cells.last) | hn::ShiftLeft<32>(month) | hn::ShiftLeft<48>(day),
          hn::And(IsZero(strays), hn::Or(second_is_short, hn::Eq(size, All(10))))};
}

// TicksOf and IsValid (value/calendar.h) over lanes. It declines 29 February, to spare the test for leap
// years.
HWY_INLINE Mask DateTicks(Words digits, Words& ticks) {
  const Words pairs = hn::BitCast(kWords, SumPairs(digits));
  const Words year = Times(BytesAt<0, 2>(pairs), 100) + BytesAt<2, 2>(pairs);
  const Words month = BytesAt<4, 2>(pairs);
  const Words day = BytesAt<6, 2>(pairs);

  const Mask early = Below(month, All(3));
  const Words years = year - hn::IfThenElseZero(early, All(1));
  const Words months = month + hn::IfThenElseZero(early, All(12)) - All(3);
  const Words centuries = hn::ShiftRight<19>(Times(years, 5243));  // years / 100
  const Words days = hn::ShiftRight<2>(Times(years, 1461)) - centuries + hn::ShiftRight<2>(centuries) +
                     hn::ShiftRight<5>(Times(months, 979) + All(15)) + day - All(kDaysFromMarchToJanuary + 1);
  ticks = hn::ShiftLeft<14>(Times(days, kTicksPerDay >> 14));
  static_assert(kTicksPerDay % (1 << 14) == 0 && kTicksPerDay >> 14 <= UINT32_MAX);

  const Words length =
      hn::IfThenElse(hn::Eq(month, All(2)), All(28), All(30) + ((month + hn::ShiftRight<3>(month)) & All(1)));
  const Mask has_zero = hn::Or(IsZero(year), hn::Or(IsZero(month), IsZero(day)));
  const Mask too_large = hn::Or(Below(All(12), month), Below(length, day));
  return hn::AndNot(hn::Or(has_zero, too_large), IsZero(MarkOthers(digits)));
}

}  // namespace

std::vector<RowIndex> ReadIntegers(std::span<const TextView> cells, IntegerRange range, int64_t* results) {
  return ReadCells(cells, [=](const Cells& some, size_t index) HWY_ATTR {
    const Aligned text(some);
    const auto whole = text.Signed(Times(SumDigits(text.high), 100'000'000) + SumDigits(text.low));
    hn::StoreU(whole, kIntegers, results + index);
    const auto outside =
        hn::Or(hn::Lt(whole, hn::Set(kIntegers, range.least)), hn::Gt(whole, hn::Set(kIntegers, range.most)));
    const Mask sized = hn::AndNot(HasLeadingZero(some), hn::And(text.fits, Below(All(0), text.figures)));
    return hn::AndNot(hn::RebindMask(kWords, outside),
                      hn::And(sized, IsZero(MarkOthers(text.high) | MarkOthers(text.low))));
  });
}

std::vector<RowIndex> ReadDecimals(std::span<const TextView> cells, PlainDecimals style, double* results) {
  const Words separators = All(kEachByte * static_cast<uint8_t>(style.separator ^ '0'));
  return ReadCells(cells, [=](const Cells& some, size_t index) HWY_ATTR {
    const Aligned text(some);
    const Part high(text.high, separators);
    const Part low(text.low, separators);
    const Mask whole = hn::And(high.whole, low.whole);
    const Words magnitude =
        Times(high.value, hn::IfThenElse(low.whole, All(100'000'000), All(10'000'000))) + low.value;
    const Words power = hn::IfThenElse(whole, All(1), Times(high.scale, 100'000'000) + low.scale);
    const auto scale = hn::ConvertTo(kDoubles, hn::BitCast(kIntegers, power));
    hn::StoreU(hn::ConvertTo(kDoubles, text.Signed(magnitude)) / scale, kDoubles, results + index);

    const Mask sized = hn::And(text.fits, Below(hn::IfThenZeroElse(whole, All(1)), text.figures));
    const Mask plain = hn::And(IsZero(high.faults | low.faults), hn::Or(high.whole, low.whole));
    const Mask exact = hn::And(Below(magnitude, All(style.magnitude_limit)),
                               hn::RebindMask(kWords, hn::Le(scale, hn::Set(kDoubles, style.most_scale))));
    return hn::AndNot(HasLeadingZero(some), hn::And(sized, hn::And(plain, exact)));
  });
}

std::vector<RowIndex> ReadDates(std::span<const TextView> cells, DateLayout layout, int64_t* results) {
  return ReadCells(cells, [=](const Cells& some, size_t index) HWY_ATTR {
    DateDigits date = YearFirst(some, '-');
    if (!hn::AllTrue(kWords, date.shaped)) {
      const DateDigits local = layout.order == DateOrder::kYearMonthDay ? YearFirst(some, layout.separator)
                                                                        : YearLast(some, layout);
      date = {hn::IfThenElse(date.shaped, date.digits, local.digits), hn::Or(date.shaped, local.shaped)};
    }
    Words ticks;
    const Mask valid = DateTicks(date.digits, ticks);
    hn::StoreU(hn::BitCast(kIntegers, ticks), kIntegers, results + index);
    return hn::And(date.shaped, valid);
  });
}

}  // namespace pqflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pqflow {

HWY_EXPORT(ReadIntegers);
HWY_EXPORT(ReadDecimals);
HWY_EXPORT(ReadDates);

std::vector<RowIndex> ReadPlainIntegers(std::span<const TextView> cells, IntegerRange range,
                                        int64_t* results) {
  return HWY_DYNAMIC_DISPATCH(ReadIntegers)(cells, range, results);
}

std::vector<RowIndex> ReadPlainDecimals(std::span<const TextView> cells, PlainDecimals style,
                                        double* results) {
  return HWY_DYNAMIC_DISPATCH(ReadDecimals)(cells, style, results);
}

std::vector<RowIndex> ReadPlainDates(std::span<const TextView> cells, DateLayout layout, int64_t* results) {
  return HWY_DYNAMIC_DISPATCH(ReadDates)(cells, layout, results);
}

}  // namespace pqflow
#endif
