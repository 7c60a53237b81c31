#include "format/csv/block_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pqflow {
namespace {

constexpr size_t kSmallestRead = 4096;

Fault RowTooLong(const Binary& binary) {
  Error error = DataFormatError(Format("A row is longer than the limit of {} MB.", kMaxRowBytes >> 20));
  error.Edit().file = binary.Path();
  return {error.WithHint("Look for a quote that never closes, or check that this is a text file.")};
}

}  // namespace

BlockReader::BlockReader(const Context& context, const CsvSource& source, int code_page, size_t offset)
    : context_(context),
      binary_(source.binary),
      stream_(OpenStream(binary_, offset)),
      decoder_(code_page),
      indexer_(source.dialect),
      offset_(offset),
      expected_size_(IsSeekable(binary_.AsBinary()) ? binary_.AsBinary().Size() : SIZE_MAX) {}

bool BlockReader::Next(size_t bytes) {
  lines_before_ += std::exchange(lines_in_block_, 0);
  while (!ended_ && offset_ < stop_) {
    context_.CheckCancelled();
    // A row that is still open is indexed again each time, so read as much again to keep the work linear.
    const size_t open_row = text_->size() - used_;
    if (open_row >= kMaxRowBytes) throw RowTooLong(binary_.AsBinary());
    ReadMore(std::max(bytes, std::min(open_row, kMaxRowBytes - open_row)));
    const FieldIndex& index = indexer_.Index(*text_, ended_             ? TextEnd::kInput
                                                     : offset_ == stop_ ? TextEnd::kLine
                                                                        : TextEnd::kAnywhere);
    if (index.rows == 0) continue;
    used_ = std::min<size_t>(index.RowBegin(index.rows), text_->size());
    lines_in_block_ = static_cast<int64_t>(index.rows + index.quoted_breaks.size());
    return true;
  }
  return false;
}

// Batches point into a block, so each is a new buffer.
void BlockReader::ReadMore(size_t bytes) {
  bytes = std::min(bytes, stop_ - offset_);
  if (offset_ <= expected_size_) {
    bytes = std::min(bytes - 1, std::max(expected_size_ - offset_, kSmallestRead)) + 1;
  }
  const std::string_view open_row = text_->view().substr(used_);
  auto block = Make<Buffer>(open_row.size() + bytes);
  std::memcpy(block->data(), open_row.data(), open_row.size());
  const size_t count = stream_(block->data() + open_row.size(), bytes);
  offset_ += count;
  ended_ = count < bytes;
  if (ended_) block->Resize(open_row.size() + count);
  decoder_.Decode(*block, open_row.size(), ended_ || offset_ == stop_);
  if (!checked_encoding_ || decoder_.met_invalid_bytes()) CheckEncoding(context_, binary_, decoder_);
  checked_encoding_ = decoder_.may_be_utf8();
  text_ = std::move(block);
  used_ = 0;
}

}  // namespace pqflow
