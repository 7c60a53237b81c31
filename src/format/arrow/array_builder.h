// format/arrow/array_builder.h: makes a flat Arrow array from columns whose cells are in their stored form.
#pragma once

#include <vector>

#include "column/column.h"
#include "format/arrow/arrow_table.h"
#include "format/parquet/stored_type.h"

namespace pqflow {

// Which cells of an array are null.
class Validity {
 public:
  explicit Validity(size_t capacity) : capacity_(capacity) {}

  void SetNull(size_t index);
  // A chunk whose only buffer is this.
  ArrowChunk Finish(size_t length) const;

 private:
  size_t capacity_;
  int64_t nulls_ = 0;
  Ref<Buffer> bits_;
};

// Text and binaries become views, which Polars takes without a copy, and in which equal cells share bytes.
class ArrayBuilder {
 public:
  ArrayBuilder(StoredType type, size_t capacity);

  // Takes them as StoredKind says, up to the capacity. An error becomes null.
  void Append(const Column& stored);
  void AppendNulls(size_t count);
  ArrowChunk Finish() const;

 private:
  struct View;

  template <class From, class To, class Convert>
  void Put(const Column& stored, const Convert& convert);
  void PutBits(const Column& stored);
  void PutViews(const Column& stored);
  View ViewOf(TextView text);
  View CopiedView(TextView text);

  StoredType type_;
  size_t size_ = 0;
  Validity validity_;
  Ref<Buffer> values_;
  std::vector<Ref<Buffer>> blocks_;  // Of the texts that are too long for their views.
  std::vector<int64_t> block_sizes_;
};

}  // namespace pqflow
