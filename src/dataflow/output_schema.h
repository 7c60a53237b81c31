// dataflow/output_schema.h: matches a query's columns to those of the table that it is written to.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "dataflow/output_types.h"
#include "dataflow/table_writer.h"
#include "delta/snapshot.h"

namespace pqflow {

// A column with no fixed or declared type takes one from its values, and widens it when later ones disagree.
// Any thread may call anything but Widen and StartOver.
class OutputSchema {
 public:
  static constexpr int kNoSource = -1;

  // Throws a Fault if the query does not suit the table.
  OutputSchema(const Plan& query, const delta::Snapshot& table, const WriteRequest& request);

  // All that another process needs, to write files for the same commit.
  struct State {
    delta::Schema schema;
    std::vector<int> sources;
    std::vector<TypeEvidence> evidence;
  };
  explicit OutputSchema(const State& state);
  State state();
  // Takes in what such a process has seen. Files that were written before may no longer suit.
  void Widen(const std::vector<TypeEvidence>& evidence);

  size_t width() const { return schema_.fields.size(); }
  const delta::Field& field(size_t column) const { return schema_.fields[column]; }
  const std::vector<size_t>& partition_columns() const { return schema_.partition_columns; }
  // The query's column that fills it.
  int source(size_t column) const { return sources_[column]; }

  // A type for these settled cells: nothing if they, and all before them, are nulls or errors.
  std::optional<StoredType> TypeFor(size_t column, const Column& cells, const Locale& locale);
  // The columns as they stand, for a file or the commit to record.
  delta::Schema Publish();
  // Whether a type has changed since it was given out, so that what was written with it is no use.
  bool outdated() const { return outdated_; }
  void StartOver();

 private:
  struct OpenType {
    TypeEvidence evidence;
    std::optional<StoredType> given_out;
  };

  void MatchFixed(const Plan& query, const WriteRequest& request);
  std::vector<size_t> ChoosePartitions(const delta::Schema& former, const WriteRequest& request) const;

  delta::Schema schema_;  // Without the open types.
  std::vector<int> sources_;
  std::mutex mutex_;
  std::vector<OpenType> open_types_;
  std::atomic<bool> outdated_{false};
};

}  // namespace pqflow
