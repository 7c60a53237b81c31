#include "dataflow/spread/task_supply.h"

#include <algorithm>

#include "dataflow/spread/key_shuffle.h"
#include "dataflow/spread/refusal.h"
#include "dataflow/spread/wire.h"
#include "library/files/folder_table.h"
#include "table/join.h"
#include "table/scan.h"
#include "table/stages.h"
#include "value/binary.h"

namespace pqflow {
namespace {

void CheckUnchanged(const Step& source, const std::string& state, const PartRange& range) {
  if (state != range.state)
    throw CannotSpread(Format("an executor sees other rows in '{}' than the driver", source.plan->label()));
}

// A missing file is an M error, which a query may put up with. A missing disk must not pass for that.
void CheckWithinReach(std::span<const Value> files) {
  std::optional<Location> place;
  for (const Value& file : files) {
    if (file.IsNull()) continue;
    place = LocationOfFile(file.AsBinary());
    if (place.value().store != &LocalStore() || LocalStore().Stat(place->path)) return;
  }
  if (!place) return;
  throw Fault{
      Error("DataSource.NotFound", Format("An executor finds none of its files, such as '{}'.", place->path))
          .WithHint("Keep the files in Azure storage, OneLake or S3, or on a disk that every executor has at "
                    "the same path.")};
}

}  // namespace

TaskSupply::TaskSupply(const Job& job, size_t task, const Steps& steps, Sites& sites, Blocks& received)
    : job_(job),
      task_(task),
      share_(job.fed ? Share() : job.shares[task]),
      steps_(steps),
      sites_(sites),
      received_(received) {}

bool TaskSupply::Has(size_t first, size_t count) {
  return share_.lower_bound(first) != share_.lower_bound(first + count);
}

bool TaskSupply::HasAll(size_t first, size_t count) const {
  if (job_.fed) return job_.tasks == 1;
  const auto start = share_.find(first), last = share_.find(first + count - 1);
  return start != share_.end() && start->second.begin == 0 && last != share_.end() &&
         last->second.end == last->second.all;
}

TestedScanner TaskSupply::Rows(const Step& source, size_t number) {
  if (job_.fed) return ShuffledRows(source);
  const PartRange& range = share_.at(number);
  if (source.kind == Step::Kind::kPerFile) return FileRows(source, range);
  SourceParts parts = PartsOf(source);
  CheckUnchanged(source, parts.state, range);
  if (const auto* file = FactsOf<FilePieces>(*source.plan); file != nullptr && !HasAll(number, 1))
    shared_files_.insert(file->binary.AsBinary().Path());
  return [scan = std::move(parts.scan), &range](const ScanRequest& request, const BoundsTest& test) {
    return scan(range.begin, range.end, request, test);
  };
}

TestedScanner TaskSupply::ShuffledRows(const Step& step) {
  return [this, &step](const ScanRequest& request, const BoundsTest& /*test*/) {
    const Plan& plan = *step.plan;
    if (step.kind != Step::Kind::kSort) return KeyShuffle(step, job_.fed_columns).InOrder(received_);
    return Sort(received_.AsTable(plan.width()), plan.label(), *FactsOf<RowOrder>(plan))
        ->Scan({request.columns});
  };
}

TestedScanner TaskSupply::FileRows(const Step& per_file, const PartRange& range) const {
  Context& context = per_file.plan->context();
  const Rerouting reported_by_driver(context, job_.query);
  const FileTable table(per_file);
  CheckUnchanged(*per_file.cut, table.state, range);
  const size_t count = range.end - range.begin;
  CheckWithinReach(std::span(table.files).subspan(range.begin, count));
  return [&context, rows = table.rows.Slice(range.begin, count)](const ScanRequest& request,
                                                                 const BoundsTest& /*test*/) {
    return OnePiece(ReadBatch(context, KeepOnly(rows, request.columns)));
  };
}

TestedScanner TaskSupply::RightTable(const Step& join) {
  const auto found = job_.right_tables.find(steps_.NumberOf(*join.inputs[1]));
  if (found == job_.right_tables.end()) return nullptr;
  return [this, &context = join.plan->context(), &packed = found->second](const ScanRequest& /*request*/,
                                                                          const BoundsTest& /*test*/) {
    return PiecesByIndex(packed.size(), [this, &context, &packed](size_t index) {
      return ReadBatch(context, Unpack<Batch>(sites_, &context, packed[index]));
    });
  };
}

// Both kinds depend on how many rows there are in all, so the driver checks the counts.
PlanRef TaskSupply::InPlaceOf(const Step& step, size_t first_source) {
  if (HasAll(first_source, step.sources)) return {};
  if (step.kind == Step::Kind::kSkip) {
    const bool is_first =
        job_.fed ? task_ == 0 : share_.contains(first_source) && share_.at(first_source).begin == 0;
    return is_first ? Counted(step.plan, step, first_source) : step.plan->inputs()[0];
  }
  JoinSpec join = *FactsOf<JoinSpec>(*step.plan);
  if (!std::exchange(join.reads_in_turn, false)) return {};
  join.left = Counted(join.left, step, first_source);
  const SiteScope at(step.plan->site());
  return Join(std::move(join));
}

PlanRef TaskSupply::Counted(const PlanRef& table, const Step& step, size_t first_source) {
  std::atomic<int64_t>& count = counted_rows_[{steps_.NumberOf(step), first_source}];
  return StandIn(table, [table, &count](const ScanRequest& request, const BoundsTest& /*test*/) {
    return MapBatches(table->Scan(request.Carrying()), [&count](Batch batch) {
      count += static_cast<int64_t>(batch.rows);
      return batch;
    });
  });
}

void TaskSupply::AddTo(TaskReport& report) const {
  report.shared_files = shared_files_;
  for (const auto& [place, count] : counted_rows_) report.counted_rows[place] = count;
}

}  // namespace pqflow
