// column/cell_bytes.h: cells as bytes, for this program alone to read back.
#pragma once

#include <cstring>
#include <vector>

#include "column/column.h"

namespace pqflow {

class ByteWriter {
 public:
  explicit ByteWriter(size_t expected) : buffer_(Make<Buffer>(expected)) {}

  size_t size() const { return size_; }
  std::string_view view() const { return {buffer_->data(), size_}; }
  // Where to write at most `bytes`, and a Buffer's padding. Then pass their end to Wrote.
  char* Room(size_t bytes) {
    if (size_ + bytes > buffer_->size()) buffer_->Resize(size_ + size_ / 2 + bytes);
    return buffer_->data() + size_;
  }
  void Wrote(const char* end) { size_ = end - buffer_->data(); }
  template <class T>
  void Put(T value) {
    std::memcpy(Room(sizeof value), &value, sizeof value);
    size_ += sizeof value;
  }
  Ref<const Buffer> Finish() &&;

 private:
  Ref<Buffer> buffer_;
  size_t size_ = 0;
};

template <class T>
T TakeBytes(const char*& bytes) {
  T value;
  std::memcpy(&value, std::exchange(bytes, bytes + sizeof value), sizeof value);
  return value;
}

// What has no form as bytes. The bytes refer to it by position.
struct Unpacked {
  std::vector<Lazy> cells;         // Such as a table, a record or a pending cell.
  std::vector<const Site*> sites;  // Of errors.
};

void WriteCell(const Lazy& cell, ByteWriter& out, Unpacked& kept);
Lazy ReadCell(const char*& bytes, const Unpacked& kept);

// The cells of `vector` at `indices`.
void WriteCells(const Vector& vector, RowIndices indices, ByteWriter& out, Unpacked& kept);
// Fills `count` cells of a vector of the same storage from `begin` on. Its text points into the bytes, which
// must lie in a Buffer.
void ReadCells(const char*& bytes, const Unpacked& kept, Vector& vector, size_t begin, size_t count);

}  // namespace pqflow
