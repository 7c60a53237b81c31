// format/arrow/arrow_table.h: a table in Arrow's memory layout. It needs no session, and no Arrow library.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "value/buffer.h"

struct ArrowArrayStream;  // arrow/c/abi.h
struct ArrowSchema;

namespace pqflow {

// Every field may hold nulls.
struct ArrowField {
  std::string name;
  std::string format;  // As Arrow's C data interface spells the type.
  std::vector<ArrowField> children;
};

struct ArrowChunk {
  int64_t length = 0;
  int64_t null_count = 0;
  std::vector<const void*> buffers;  // The first may be null if no cell is.
  std::vector<Ref<const Object>> owners;
  std::vector<ArrowChunk> children;
  int64_t offset = 0;

  void Add(const Ref<const Buffer>& buffer) {
    buffers.push_back(buffer ? buffer->data() : nullptr);
    owners.emplace_back(buffer);
  }
};

struct ArrowTable {
  ArrowField row{.format = "+s"};
  std::vector<ArrowChunk> batches;
  int64_t rows = 0;
};

// These copy no cells. Whoever takes the result may use and release it on any thread.
void ExportSchema(const ArrowTable& table, ArrowSchema* out);
void ExportStream(const std::shared_ptr<const ArrowTable>& table, ArrowArrayStream* out);

}  // namespace pqflow
