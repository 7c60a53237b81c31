// format/csv/block_reader.h: reads delimited text as indexed blocks of whole rows.
#pragma once

#include <cstdint>

#include "eval/context.h"
#include "format/byte_stream.h"
#include "format/csv/field_index.h"
#include "format/wrong_encoding.h"

namespace pqflow {

// A longer row is refused, so that a quote which never closes cannot fill the memory.
inline constexpr size_t kMaxRowBytes = size_t{256} << 20;
// Small enough that a block, its index and its views stay in a core's cache.
inline constexpr size_t kCsvBlockBytes = size_t{128} << 10;

struct CsvSource {
  Value binary;
  int code_page = kUtf8;
  CsvDialect dialect;
};

class BlockReader {
 public:
  // From the first row.
  BlockReader(const Context& context, const CsvSource& source)
      : BlockReader(context, source, ReadEncoding(context, source.binary, source.code_page)) {}
  // From the row that starts at byte `offset`.
  BlockReader(const Context& context, const CsvSource& source, int code_page, size_t offset);

  // Reads about `bytes` more, or as many as it takes to complete a row. False if no row is left before the
  // stop.
  bool Next(size_t bytes);
  // `offset` must follow a line break. A later call may move the stop on.
  void StopAt(size_t offset) { stop_ = offset; }
  // After Next gave false: whether the stop lies inside a row, which then has not been given.
  bool stopped_in_row() const { return !ended_ && used_ < text_->size(); }

  // Of the current block.
  const FieldIndex& index() const { return indexer_.index(); }
  const Ref<Buffer>& text() const { return text_; }
  // The lines that this reader gave before the block; after Next gave false, all of them.
  int64_t lines_before() const { return lines_before_; }

 private:
  BlockReader(const Context& context, const CsvSource& source, Encoding encoding)
      : BlockReader(context, source, encoding.code_page, encoding.mark_size) {}
  void ReadMore(size_t bytes);

  const Context& context_;
  Value binary_;
  ByteStream stream_;
  Decoder decoder_;
  FieldIndexer indexer_;
  Ref<Buffer> text_ = Make<Buffer>(0);
  size_t used_ = 0;  // Of `text_`, by the rows that were given.
  size_t offset_;
  size_t stop_ = SIZE_MAX;
  size_t expected_size_;
  bool ended_ = false;
  bool checked_encoding_ = false;
  int64_t lines_before_ = 0, lines_in_block_ = 0;
};

}  // namespace pqflow
