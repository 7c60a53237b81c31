// dataflow/output_encoder.h: checks batches for what a table cannot hold, and encodes them as row groups.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "dataflow/output_schema.h"
#include "dataflow/table_writer.h"
#include "format/parquet/chunk_encoder.h"

namespace pqflow {

// For one thread, and consecutive rows.
class OutputEncoder {
 public:
  OutputEncoder(const Plan& query, const WriteRequest& request, OutputSchema& schema, size_t expected_rows);

  // Throws for the first cell, by row and then by column, that no table can hold. Once the schema is
  // outdated it only checks.
  void Add(const Batch& batch);
  size_t rows() const { return rows_; }
  size_t MemoryBytes() const;
  // The rows since the last call, of which there must be some.
  RowGroup TakeRowGroup();
  Findings TakeFindings() { return std::exchange(findings_, {}); }

 private:
  struct Cells {
    Column stored;
    std::optional<StoredType> type;
  };

  void Check(const Batch& batch, const std::vector<Cells>& columns, BatchLosses& losses) const;

  const Plan& query_;
  bool rejects_;
  OutputSchema& schema_;
  size_t expected_rows_;
  EncoderScratch scratch_;
  std::deque<ChunkEncoder> encoders_;
  size_t rows_ = 0;
  Findings findings_;
};

// What one thread's open row group may take.
size_t RowGroupBytes(const Context& context, size_t columns);
// A first guess at the rows that fit in that.
size_t RowGroupRows(const Context& context, size_t columns, size_t most);

}  // namespace pqflow
