// table/join.cc: a join's columns, and the way to read it that its tables' sizes call for.
#include "table/join.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "table/chunked_scan.h"
#include "table/join_partitions.h"
#include "table/joiner.h"
#include "table/narrowed_join.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/stages.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

// The first rows of a scan, read ahead and then given again.
struct Head {
  std::vector<Batch> batches;
  Reader reader;  // Of the piece that was being read.
  Error failure;
  bool whole = false;
};

Head ReadHead(const Pieces& pieces, size_t most_rows) {
  Head head;
  try {
    for (size_t rows = 0; rows <= most_rows && !head.whole;) {
      if (!head.reader) {
        head.reader = pieces();
        head.whole = !head.reader;
      } else if (std::optional<Batch> batch = head.reader()) {
        rows += batch->rows;
        if (batch->rows > 0) head.batches.push_back(std::move(*batch));
      } else {
        head.reader = nullptr;
      }
    }
  } catch (const Error& error) {
    head.failure = error;
  }
  return head;
}

Pieces Resume(Head head, Pieces rest) {
  const bool failed = static_cast<bool>(head.failure);
  Reader first = [head = std::move(head), next = size_t{0}]() mutable -> std::optional<Batch> {
    if (next < head.batches.size()) return std::move(head.batches[next++]);
    if (head.failure) throw Error(head.failure);
    return head.reader();
  };
  return [first = std::move(first), rest = std::move(rest), failed]() mutable -> Reader {
    if (first) return std::exchange(first, nullptr);
    return failed ? Reader() : rest();
  };
}

// Starts one scan of a join.
class JoinScan {
 public:
  JoinScan(const JoinSpec& spec, const Value& nested_type, const ScanRequest& request)
      : shape_(ShapeOf(spec, nested_type, request.columns)),
        left_request_{WithColumns(shape_->left_columns, spec.left_key.reads), request.expected_rows},
        right_reads_(spec.right->NoColumns()) {
    for (size_t at = 0; at < spec.right_columns.size(); ++at) {
      if (shape_->right_columns[at]) right_reads_[spec.right_columns[at]] = true;
    }
  }

  Pieces operator()() const {
    std::shared_ptr<const Joiner> joiner;
    std::shared_ptr<const PartitionedJoin> partitioned;
    try {
      try {
        joiner = ReadRight(std::make_shared<Footprint>(context()));
      } catch (const OverBudget&) {
        partitioned = std::make_shared<PartitionedJoin>(spec(), left_request_.columns, right_reads_);
      }
    } catch (const Error& error) {
      if (!shape_->only_adds_tables()) throw;
      return MapBatches(spec().left->Scan(left_request_), [error](Batch batch) {
        batch.columns.push_back(Column::Constant(error, batch.rows));
        return batch;
      });
    }
    if (joiner) return InMemory(joiner);
    const size_t right_rows = partitioned->right_rows();
    if (MayReadInTurn(right_rows) && partitioned->left_rows() <= right_rows)
      return InMemory(ReadRight(nullptr));
    return InPartitions(partitioned);
  }

 private:
  static std::shared_ptr<const JoinShape> ShapeOf(const JoinSpec& spec, const Value& nested_type,
                                                  const ColumnMask& wanted) {
    const auto left_end = wanted.begin() + static_cast<ptrdiff_t>(spec.left->width());
    return std::make_shared<JoinShape>(spec, nested_type, ColumnMask(wanted.begin(), left_end),
                                       nested_type.IsNull()
                                           ? ColumnMask(left_end, wanted.end())
                                           : ColumnMask(spec.right_columns.size(), *left_end));
  }

  const JoinSpec& spec() const { return shape_->spec; }
  Context& context() const { return spec().left->context(); }

  std::shared_ptr<const Joiner> ReadRight(const std::shared_ptr<Footprint>& footprint) const {
    return std::make_shared<Joiner>(
        shape_, NumberRows(*spec().right, right_reads_, spec().right_key, footprint.get()), footprint);
  }

  bool MayReadInTurn(size_t right_rows) const {
    const bool order_matters = KeepsLoneRight(spec().kind) || (!shape_->nested() && KeepsPairs(spec().kind));
    return spec().reads_in_turn && order_matters && right_rows <= kMostRowsReadInTurn;
  }

  Pieces InMemory(const std::shared_ptr<const Joiner>& joiner) const {
    if (KeepsLoneRight(spec().kind)) return WithLoneRight(joiner);
    Pieces left = spec().left->Scan(left_request_);
    if (MayReadInTurn(joiner->right_rows())) {
      Head head = ReadHead(left, joiner->right_rows());
      if (head.whole) return joiner->JoinInTurn(Concatenate(head.batches, spec().left->width()));
      left = Resume(std::move(head), std::move(left));
    }
    return WrapPieces(std::move(left), [joiner](Reader reader) { return joiner->Stream(std::move(reader)); });
  }

  // Holds the left table while it finds which right rows have a match.
  Pieces WithLoneRight(const std::shared_ptr<const Joiner>& joiner) const {
    const auto spill = std::make_shared<Spill>(context());
    std::vector<std::atomic<bool>> matched(joiner->key_count());
    std::vector<HeldBatches> left;
    std::atomic<size_t> left_rows = 0;
    ScanChunks(*spec().left, left_request_.columns, [&](std::vector<Batch> batches) {
      Error failure;
      for (const Batch& batch : batches) {
        const KeyIds found = joiner->LookUp(batch);
        for (const RowIndex id : found.ids) {
          if (id != kNoRow && !matched[id].load(std::memory_order_relaxed)) matched[id] = true;
        }
        left_rows += batch.rows;
        if (!failure) failure = found.failure;
      }
      return [&left, failure, held = Hold(spill, std::move(batches))] {
        if (failure) throw Error(failure);
        left.push_back(held);
      };
    });
    if (MayReadInTurn(joiner->right_rows()) && left_rows <= joiner->right_rows()) {
      std::vector<Batch> batches;
      for (const HeldBatches& chunk : left) {
        for (const HeldBatch& batch : *chunk) batches.push_back(batch.Read());
      }
      return joiner->JoinInTurn(Concatenate(batches, spec().left->width()));
    }
    return Chain(
        PiecesByIndex(left.size(),
                      [joiner, left](size_t chunk) { return joiner->Stream(ReadHeld(left[chunk])); }),
        joiner->LoneRight({matched.begin(), matched.end()}));
  }

  Pieces InPartitions(const std::shared_ptr<const PartitionedJoin>& join) const {
    Pieces paired = PiecesByIndex(join->left_chunks(), [join, shape = shape_](size_t chunk) {
      return std::make_shared<Joiner>(shape, join->RightFor(chunk))->Stream(join->Left(chunk));
    });
    if (!KeepsLoneRight(spec().kind)) return ThenFail(std::move(paired), join->left_failure());
    if (join->left_failure()) throw Error(join->left_failure());
    if (join->lone_rows() == 0) return paired;
    const Scanner scan_lone = [join, shape = shape_](const ScanRequest& /*request*/) {
      return PiecesByIndex(join->right_chunks(), [join, shape](size_t chunk) {
        return ReadBatch(shape->spec.left->context(), shape->Shown(join->LoneRight(chunk)));
      });
    };
    if (!shape_->nested()) {
      return Chain(std::move(paired), MapBatches(scan_lone({}), [shape = shape_](Batch lone) {
                     return shape->WithoutLeft(std::move(lone));
                   }));
    }
    const Value table = MakePlan(context(), "Rows on disk", shape_->nested_type, {}, scan_lone);
    return Chain(std::move(paired),
                 OnePiece(ReadBatch(context(), shape_->WithoutLeft({1, {Column::Constant(table, 1)}}))));
  }

  std::shared_ptr<const JoinShape> shape_;
  ScanRequest left_request_;
  ColumnMask right_reads_;
};

struct Columns {
  std::vector<std::string> names;
  std::vector<Value> types;

  void Add(const Plan& table, size_t column, bool may_be_missing) {
    const Value& type = table.schema().types[column];
    names.push_back(table.names()[column]);
    types.push_back(may_be_missing ? Nullable(type) : type);
  }
  Value AsTableType() && { return TableType(MakeNames(std::move(names)), std::move(types)); }
};

Columns LeftColumns(const JoinSpec& spec) {
  Columns columns;
  for (size_t column = 0; column < spec.left->width(); ++column)
    columns.Add(*spec.left, column, KeepsLoneRight(spec.kind));
  return columns;
}

// Lists a nested join under the type of its tables, which is its own, for as long as its scanner lives.
class Listing {
 public:
  Listing(JoinSpec spec, Value nested_type) : spec_(std::move(spec)), nested_type_(std::move(nested_type)) {
    const std::lock_guard lock(mutex_);
    All()[&nested_type_.AsType()] = &spec_;
  }
  Listing(const Listing&) = delete;
  ~Listing() {
    const std::lock_guard lock(mutex_);
    All().erase(&nested_type_.AsType());
  }

  static std::optional<JoinSpec> Find(const Type& nested_type) {
    const std::lock_guard lock(mutex_);
    const auto found = All().find(&nested_type);
    return found == All().end() ? std::nullopt : std::optional(*found->second);
  }

 private:
  static std::map<const Type*, const JoinSpec*>& All() {
    static auto& all = *new std::map<const Type*, const JoinSpec*>();
    return all;
  }

  static inline std::mutex mutex_;
  JoinSpec spec_;
  Value nested_type_;
};

PlanRef MakeJoin(JoinSpec spec, Value type, const Value& nested_type) {
  const auto listing = nested_type.IsNull() ? nullptr : std::make_shared<Listing>(spec, nested_type);
  auto scanner = [spec, nested_type, listing](const ScanRequest& request) {
    if (!nested_type.IsNull() && spec.kind == JoinKind::kLeftOuter && !request.columns.back()) {
      const ColumnMask columns(request.columns.begin(), request.columns.end() - 1);
      return MapBatches(spec.left->Scan({columns, request.expected_rows}), [](Batch batch) {
        batch.columns.emplace_back();
        return batch;
      });
    }
    return DeferPieces(JoinScan(spec, nested_type, request));
  };
  const bool follows_left = !KeepsLoneRight(spec.kind);
  // The facts say so only where it changes the order.
  if (follows_left && (!nested_type.IsNull() || !KeepsPairs(spec.kind))) spec.reads_in_turn = false;
  const PlanRef join =
      MakePlan(spec.left->context(), spec.label, std::move(type), {spec.left, spec.right},
               DescribedScanner{spec, std::move(scanner)}, follows_left ? RowFlow::kSplits : RowFlow::kMixes);
  return nested_type.IsNull() ? join : WithChosenColumns(join, 1);
}

}  // namespace

PlanRef Join(JoinSpec spec) {
  Columns columns = LeftColumns(spec);
  for (const int column : spec.right_columns) {
    const std::string& name = spec.right->names()[column];
    if (spec.left->names().Find(name) >= 0) {
      throw ExpressionError(
          Format("A join operation cannot result in a table with duplicate column names (\"{}\").", name))
          .WithHint(
              "Rename the column in one table, or use Table.NestedJoin and expand it under a new name.");
    }
    columns.Add(*spec.right, column, KeepsLoneLeft(spec.kind) || spec.kind == JoinKind::kLeftSemi);
  }
  return MakeJoin(std::move(spec), std::move(columns).AsTableType(), Value());
}

PlanRef NestedJoin(JoinSpec spec, const std::string& column) {
  Columns nested;
  for (const int shown : spec.right_columns) nested.Add(*spec.right, shown, /*may_be_missing=*/false);
  const Value nested_type = std::move(nested).AsTableType();
  Columns columns = LeftColumns(spec);
  columns.names.push_back(column);
  columns.types.push_back(nested_type);
  Type type = std::move(columns).AsTableType().AsType();
  if (!KeepsLoneRight(spec.kind)) {
    type.keys = spec.left->schema().keys;
    type.partition_key = spec.left->schema().partition_key;
  }
  return MakeJoin(std::move(spec), MakeType(type), nested_type);
}

PlanRef NarrowedJoin(const Plan& plan, int column, const std::vector<std::string>& names) {
  std::optional<JoinSpec> spec = Listing::Find(plan.schema().types[column].AsType());
  if (!spec || plan.inputs() != std::vector{spec->left, spec->right}) return nullptr;
  std::erase_if(spec->right_columns,
                [&](int shown) { return !std::ranges::contains(names, spec->right->names()[shown]); });
  const SiteScope at(plan.site());
  return NestedJoin(std::move(*spec), plan.names()[column]);
}

}  // namespace pqflow
