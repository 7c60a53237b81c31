// table/plan.h: a table as a recipe for its rows. Its columns are known at once; no row is read until a scan.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "column/batch.h"
#include "eval/context.h"
#include "eval/files_used.h"
#include "value/table.h"

namespace pqflow {

// Gives the next rows of one piece (a batch may be empty), or nothing at the end, after which it is not
// called. It throws an error of the table itself only after returning the rows before it. One thread calls
// it.
using Reader = std::function<std::optional<Batch>()>;
// Gives the table's next piece, or an empty Reader at the end. Pieces are independent, and may be read at the
// same time on different threads, so leave the real work to the Reader. One thread at a time calls it.
using Pieces = std::function<Reader()>;

// An entry per column: whether it is wanted.
using ColumnMask = std::vector<bool>;

struct ScanRequest {
  ColumnMask columns;
  // A hint that only about this many rows will be read. It lets a source start small, and never ends a scan.
  size_t expected_rows = SIZE_MAX;
  // The asker hands each row's losses on with the row. Otherwise it depends on them, and they are reported.
  bool carries_losses = false;

  ScanRequest Carrying() const { return {columns, expected_rows, true}; }
};

// Starts a fresh pass over the rows. Any thread may call it, at any time.
using Scanner = std::function<Pieces(const ScanRequest&)>;

class Plan;
class StoredRows;  // table/stored_rows.h
using PlanRef = Ref<const Plan>;

// How a step's rows come from those of its first input.
enum class RowFlow : uint8_t {
  kMixes,   // A row may depend on several, or on their positions.
  kKeeps,   // Each gives one row or none, whatever the others, and its origin stays.
  kSplits,  // Each gives any number of rows, whatever the others.
};

// Sees each scan that an activity starts (value/activity.h), on any thread.
class ScanHook {
 public:
  virtual ~ScanHook() = default;
  // A plan to scan in place of `plan`, or null.
  virtual PlanRef Redirect(const Plan& plan) = 0;
};

class Plan final : public Table {
 public:
  // `label` and `inputs` are for `pqflow explain`: "Sort by Amount". `type` is as Table::type.
  Plan(Context& context, std::string label, Value type, std::vector<PlanRef> inputs, Scanner scanner);
  ~Plan() override;

  Context& context() const { return context_; }
  const std::string& label() const { return label_; }
  const std::vector<PlanRef>& inputs() const { return inputs_; }
  const Scanner& scanner() const { return scanner_; }
  const Site* site() const { return site_; }  // The step that made it. Its readers run at that site.

  ColumnMask AllColumns() const { return ColumnMask(width(), true); }
  ColumnMask NoColumns() const { return ColumnMask(width(), false); }
  Pieces Scan(const ScanRequest& request) const;

  // Set by the maker of a table that is in memory: all its rows.
  std::optional<Batch> buffered;
  // Set by Combine: the list of tables, so that combining again and again makes no deep plan.
  Value combined;
  // Set by the maker of a navigation table that answers `table{key}` without listing its rows.
  std::function<std::optional<Value>(const Record& key)> navigate;
  // Set by the maker of a folder's listing: an entry per row.
  std::optional<std::vector<ListedFile>> listed;
  RowFlow flow = RowFlow::kMixes;
  // From this one on, it takes only columns that the M names from its inputs.
  size_t first_chosen_input = SIZE_MAX;
  Value file;  // The path of the one file that its rows come from, or null. It follows a lone input.
  // Set by a step that can say where in Parquet files its rows lie, for Fast Copy.
  std::shared_ptr<const StoredRows> stored;

  Value Rows() const override;
  std::optional<Value> FindRow(const Record& key) const override;
  Value ColumnAsList(int column) const override;
  Value Select(const std::vector<std::string>& columns, bool missing_is_null) const override;
  Value Append(const Value& other) const override;

 private:
  struct Cache;

  Cache& cache() const;
  PlanRef Twin() const;
  std::optional<Batch> Read(const Reader& reader) const;

  Context& context_;
  std::string label_;
  std::vector<PlanRef> inputs_;
  Scanner scanner_;
  const Site* site_ = CurrentSite();
  mutable std::atomic<Cache*> cache_{nullptr};
};

// Throws unless the value is a table.
PlanRef AsPlan(const Value& table);
PlanRef MakePlan(Context& context, std::string label, Value type, std::vector<PlanRef> inputs,
                 Scanner scanner, RowFlow flow = RowFlow::kMixes);

// For the maker of a plan, which nobody else has seen yet.
PlanRef WithChosenColumns(PlanRef plan, size_t first_input = 0);
PlanRef WithFile(PlanRef plan, const Value& file);

}  // namespace pqflow
