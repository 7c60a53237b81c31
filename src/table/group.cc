// table/group.cc: finds the groups, and aggregates a batch of them at a time.
#include "table/group.h"

#include <algorithm>
#include <memory>

#include "column/grouping.h"
#include "column/sorting.h"
#include "table/group_scan.h"
#include "table/operators.h"
#include "table/scan.h"
#include "table/spill.h"
#include "table/stages.h"
#include "table/step_facts.h"

namespace pqflow {
namespace {

// A piece takes no more groups once it holds this many batches of rows, so large groups spread over threads.
constexpr size_t kBatchesPerPiece = 16;

using ValueComparer = std::function<int(const Value&, const Value&)>;

// Whether the comparer's sign says which key is first, and not only that they differ.
bool GivesOrder(const std::vector<Value>& keys, const ValueComparer& compare) {
  for (size_t at = 1; at < keys.size(); ++at) {
    if (const int sign = compare(keys[0], keys[at]); sign != 0) return sign * compare(keys[at], keys[0]) < 0;
  }
  return false;
}

// For each key, the first key that it belongs with.
std::vector<RowIndex> FindLeaders(const std::vector<Value>& keys, const ValueComparer& compare) {
  std::vector<RowIndex> leader_of(keys.size());
  if (GivesOrder(keys, compare)) {
    const SortKey by_comparer{.compare = [&](RowIndex a, RowIndex b) { return compare(keys[a], keys[b]); }};
    const Ordering order = SortRows({&by_comparer, 1}, keys.size());
    for (size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
      for (++end; end < keys.size() && order.tied[end];) ++end;
      const RowIndex leader = *std::min_element(order.rows.begin() + begin, order.rows.begin() + end);
      for (size_t at = begin; at < end; ++at) leader_of[order.rows[at]] = leader;
    }
    return leader_of;
  }
  std::vector<RowIndex> leaders;
  for (RowIndex key = 0; key < keys.size(); ++key) {
    const auto found = std::find_if(leaders.begin(), leaders.end(),
                                    [&](RowIndex leader) { return compare(keys[leader], keys[key]) == 0; });
    leader_of[key] = found == leaders.end() ? leaders.emplace_back(key) : *found;
  }
  return leader_of;
}

// Joins the groups whose keys the comparer takes to be equal.
void MergeByComparer(const GroupSpec& spec, NumberedRows& numbered) {
  std::vector<RowIndex> first_rows;
  for (RowIndex row = 0; row < numbered.ids.size(); ++row) {
    if (numbered.ids[row] == first_rows.size()) first_rows.push_back(row);
  }
  const Column cells = spec.key(numbered.rows.Take(first_rows))[0];
  std::vector<Value> keys;
  for (size_t id = 0; id < numbered.count; ++id) keys.push_back(cells.At(id).Force());
  std::vector<RowIndex> merged = FindLeaders(keys, spec.compare);
  RowIndex count = 0;
  for (RowIndex id = 0; id < merged.size(); ++id)
    merged[id] = merged[id] == id ? count++ : merged[merged[id]];
  for (RowIndex& id : numbered.ids) id = merged[id];
  numbered.count = count;
}

Pieces GroupInMemory(const Aggregator& aggregate) {
  const GroupSpec& spec = aggregate.spec();
  const ColumnMask reads = spec.compare ? WithColumns(aggregate.reads(), spec.key.reads) : aggregate.reads();
  // Keys that a comparer takes to be equal would not share a partition.
  const auto footprint = spec.compare ? nullptr : std::make_shared<Footprint>(spec.input->context());
  NumberedRows numbered = NumberRows(*spec.input, reads, spec.key, footprint.get());
  if (spec.compare && numbered.count > 1) MergeByComparer(spec, numbered);
  Groups groups = GroupRows(numbered.ids, numbered.count);

  const size_t batch_rows = spec.input->context().settings.batch_rows;
  std::vector<size_t> cuts{0};
  for (size_t end = 1; end <= groups.size(); ++end) {
    const size_t rows = groups.offsets[end] - groups.offsets[cuts.back()];
    if (end == groups.size() || end - cuts.back() == batch_rows || rows >= kBatchesPerPiece * batch_rows)
      cuts.push_back(end);
  }
  const size_t pieces = cuts.size() - 1;
  return PiecesOfRanges(pieces, 1,
                        [aggregate, footprint, rows = std::move(numbered.rows), groups = std::move(groups),
                         cuts = std::move(cuts)](size_t piece, size_t /*count*/) {
                          std::vector<RowIndex> offsets(groups.offsets.begin() + cuts[piece],
                                                        groups.offsets.begin() + cuts[piece + 1] + 1);
                          const RowIndex first = offsets[0];
                          for (RowIndex& offset : offsets) offset -= first;
                          const RowIndices members = RowIndices(groups.rows).subspan(first, offsets.back());
                          return aggregate(rows, members, std::move(offsets));
                        });
}

Pieces GroupGlobally(const Aggregator& aggregate) {
  try {
    const bool may_tally = aggregate.only_summaries() && !aggregate.spec().compare;
    std::optional<Pieces> tallied = may_tally ? GroupByTallies(aggregate) : std::nullopt;
    return tallied ? std::move(*tallied) : GroupInMemory(aggregate);
  } catch (const OverBudget&) {
    return GroupInPartitions(aggregate);
  }
}

// Reads neighbouring rows as groups, holding only the group that is still open.
class LocalGroups {
 public:
  LocalGroups(const Aggregator& aggregate, size_t expected_rows)
      : aggregate_(aggregate),
        input_(
            ReadSerially(*spec().input, {WithColumns(aggregate.reads(), spec().key.reads), expected_rows})) {}

  std::optional<Batch> operator()() {
    while (!ended_) {
      if (failure_) throw Error(failure_);
      std::optional<Batch> batch = input_();
      if (!batch) {
        ended_ = true;
        return open_rows_ == 0 ? std::nullopt : std::optional(Close({0}, open_rows_));
      }
      if (batch->rows == 0) continue;
      const Batch keys{batch->rows, spec().key(*batch)};
      std::vector<RowIndex> starts = spec().compare ? StartsByComparer(keys.columns[0]) : StartsByKey(keys);
      const Batch rows = KeepOnly(std::move(*batch), aggregate_.reads());
      if (starts.empty()) {
        Extend(rows);
        continue;
      }
      const size_t last_start = starts.back();
      starts.pop_back();
      for (RowIndex& start : starts) start += static_cast<RowIndex>(open_rows_);
      starts.insert(starts.begin(), 0);
      Extend(rows.Slice(0, last_start));
      Batch closed = Close(std::move(starts), open_rows_);
      Extend(rows.Slice(last_start, rows.rows - last_start));
      return closed;
    }
    return std::nullopt;
  }

 private:
  const GroupSpec& spec() const { return aggregate_.spec(); }

  // Both give the rows that end one group by starting another, up to the first failure.
  std::vector<RowIndex> StartsByKey(const Batch& keys) {
    KeyTable seen(spec().key.width);
    seen.Add(last_key_.columns, last_key_.rows);
    const KeyIds found = seen.Add(keys.columns, keys.rows);
    failure_ = found.failure;
    last_key_ = keys.Slice(keys.rows - 1, 1);
    std::vector<RowIndex> starts;
    for (RowIndex row = 0, previous = 0; row < found.ids.size(); previous = found.ids[row++]) {
      if (found.ids[row] != previous) starts.push_back(row);
    }
    return starts;
  }

  std::vector<RowIndex> StartsByComparer(const Column& keys) {
    std::vector<RowIndex> starts;
    try {
      for (RowIndex row = 0; row < keys.size(); ++row) {
        Value key = keys.At(row).Force();
        if (leader_ && spec().compare(*leader_, key) == 0) continue;
        if (leader_) starts.push_back(row);
        leader_ = std::move(key);
      }
    } catch (const Error& error) {
      failure_ = error;
    }
    return starts;
  }

  void Extend(Batch rows) {
    open_rows_ += rows.rows;
    if (rows.rows > 0) open_.push_back(std::move(rows));
  }

  Batch Close(std::vector<RowIndex> starts, size_t end) {
    starts.push_back(static_cast<RowIndex>(end));
    const Batch rows = Concatenate(open_, spec().input->width());
    open_.clear();
    open_rows_ = 0;
    return aggregate_(rows, RowRange(0, end), std::move(starts));
  }

  Aggregator aggregate_;
  Reader input_;
  std::vector<Batch> open_;
  size_t open_rows_ = 0;
  Batch last_key_;
  std::optional<Value> leader_;
  Error failure_;
  bool ended_ = false;
};

Value GroupedType(const GroupSpec& spec) {
  std::vector<std::string> names = spec.key_names;
  std::vector<Value> types;
  for (const int column : spec.key_columns) types.push_back(spec.input->schema().types[column]);
  for (const Aggregation& aggregation : spec.aggregations) {
    names.push_back(aggregation.name);
    types.push_back(aggregation.type);
  }
  Type type = TableType(MakeNames(std::move(names)), std::move(types)).AsType();
  if (!spec.local && !spec.key_names.empty()) type.keys.push_back({spec.key_names, /*primary=*/true});
  return MakeType(type);
}

}  // namespace

Aggregator::Aggregator(std::shared_ptr<const GroupSpec> spec, ColumnMask wanted)
    : spec_(std::move(spec)),
      wanted_(std::move(wanted)),
      nested_reads_(spec_->nested_type.AsType().names->size()) {
  const size_t keys = spec_->key_columns.size();
  for (size_t at = 0; at < spec_->aggregations.size(); ++at) {
    if (!wanted_[keys + at]) continue;
    const GroupFunction& function = spec_->aggregations[at].function;
    nested_reads_ = WithColumns(std::move(nested_reads_), function.reads());
    only_summaries_ &= function.only_summaries();
  }
  reads_ = nested_reads_;
  reads_.resize(spec_->input->width());
  for (size_t at = 0; at < keys; ++at) {
    if (wanted_[at]) reads_[spec_->key_columns[at]] = true;
  }
}

Batch Aggregator::Keys(const Batch& input, RowIndices first_rows) const {
  Batch result{first_rows.size(), std::vector<Column>(wanted_.size())};
  for (size_t at = 0; at < spec_->key_columns.size(); ++at) {
    if (wanted_[at]) result.columns[at] = input.columns[spec_->key_columns[at]].Take(first_rows);
  }
  return result;
}

Batch Aggregator::operator()(const Batch& input, RowIndices members, std::vector<RowIndex> offsets) const {
  const size_t keys = spec_->key_columns.size();
  std::vector<RowIndex> first_rows(offsets.size() - 1);
  for (size_t group = 0; group < first_rows.size(); ++group) first_rows[group] = members[offsets[group]];
  Batch result = Keys(input, first_rows);
  const auto groups = Make<NestedTables>(spec_->input->context(), spec_->nested_type,
                                         KeepOnly(input, nested_reads_).Take(members), std::move(offsets));
  for (size_t at = keys; at < wanted_.size(); ++at) {
    if (wanted_[at]) result.columns[at] = spec_->aggregations[at - keys].function(*groups);
  }
  return result;
}

PlanRef Group(GroupSpec spec) {
  const auto shared = std::make_shared<const GroupSpec>(std::move(spec));
  auto scanner = [shared](const ScanRequest& request) {
    const Aggregator aggregate(shared, request.columns);
    if (shared->local) return OnePiece(LocalGroups(aggregate, request.expected_rows));
    return DeferPieces([aggregate] { return GroupGlobally(aggregate); });
  };
  return WithChosenColumns(MakePlan(shared->input->context(), shared->label, GroupedType(*shared),
                                    {shared->input}, DescribedScanner{*shared, std::move(scanner)}));
}

}  // namespace pqflow
