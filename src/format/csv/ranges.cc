#include "format/csv/ranges.h"

#include <algorithm>
#include <array>

namespace pqflow {

CsvRanges::Cursor::Cursor(CsvRanges& ranges, size_t range, size_t offset)
    : ranges_(ranges),
      range_(range),
      next_range_(range),
      reader_(ranges.context_, ranges.source_, ranges.encoding_.code_page, offset) {
  StopAtNextRange();
}

void CsvRanges::Cursor::StopAtNextRange() {
  std::optional<size_t> start;
  while (!start && ++next_range_ < ranges_.size()) start = ranges_.FindStart(next_range_);
  reader_.StopAt(start.value_or(SIZE_MAX));
}

bool CsvRanges::Cursor::Next(size_t bytes) {
  while (!reader_.Next(bytes)) {
    if (!reader_.stopped_in_row()) {
      const std::scoped_lock lock(ranges_.extents_mutex_);
      ranges_.extents_[range_] = {next_range_, reader_.lines_before()};
      return false;
    }
    StopAtNextRange();
  }
  return true;
}

CsvRanges::CsvRanges(const Context& context, CsvSource source, size_t range_bytes)
    : context_(context),
      source_(std::move(source)),
      encoding_(ReadEncoding(context, source_.binary, source_.code_page)),
      range_bytes_(range_bytes) {
  const Binary& binary = source_.binary.AsBinary();
  const size_t count = IsSeekable(binary) ? binary.Size() / range_bytes : 1;
  extents_.resize(count > 1 && Decoder(encoding_.code_page).ascii_compatible() ? count : 1);
}

std::unique_ptr<CsvRanges::Cursor> CsvRanges::Open(size_t range) {
  const std::optional<size_t> start = FindStart(range);
  const bool guessed = source_.dialect.quoted_breaks && source_.dialect.quotes != CsvQuotes::kNowhere;
  if (!start || (guessed && !Reach(range))) return nullptr;
  return std::make_unique<Cursor>(*this, range, *start);
}

// After the first line break that ends within the range.
std::optional<size_t> CsvRanges::FindStart(size_t range) const {
  if (range == 0) return encoding_.mark_size;
  std::array<char, 4096> bytes;
  const size_t end = (range + 1) * range_bytes_;
  for (size_t offset = range * range_bytes_; offset < end; offset += bytes.size() - 1) {
    const size_t count = source_.binary.AsBinary().ReadAt(offset, bytes.data(), bytes.size());
    for (size_t at = 0; at + 1 < count && offset + at < end; ++at) {
      if (bytes[at] == '\n' || (bytes[at] == '\r' && bytes[at + 1] != '\n')) return offset + at + 1;
    }
  }
  return std::nullopt;
}

// The lines before the range, or nothing if it is empty.
std::optional<int64_t> CsvRanges::Reach(size_t range) {
  if (range == 0) return 0;
  const std::scoped_lock lock(walk_mutex_);
  while (lines_before_.size() <= range) {
    const Extent extent = ExtentOf(lines_before_.size() - 1);
    const int64_t lines = *lines_before_.back() + extent.lines;
    lines_before_.resize(extent.next_range);
    lines_before_.emplace_back(lines);
  }
  return lines_before_[range];
}

CsvRanges::Extent CsvRanges::ExtentOf(size_t range) {
  std::optional<Cursor> skim;
  while (true) {
    {
      const std::scoped_lock lock(extents_mutex_);
      if (extents_[range].next_range != 0) return extents_[range];
    }
    if (!skim) skim.emplace(*this, range, FindStart(range).value_or(SIZE_MAX));
    skim->Next(kCsvBlockBytes);
  }
}

}  // namespace pqflow
