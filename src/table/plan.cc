#include "table/plan.h"

#include <algorithm>
#include <mutex>

#include "column/builder.h"
#include "eval/analysis.h"
#include "table/carried_losses.h"
#include "table/expected_files.h"
#include "table/kept_rows.h"
#include "table/operators.h"
#include "table/peek.h"
#include "table/row_index.h"
#include "table/scan.h"
#include "value/activity.h"
#include "value/list.h"
#include "value/look_ahead.h"

namespace pqflow {

// What repeated scans, and access by row, key or column, reuse. Nothing in it refers back to the plan.
struct Plan::Cache {
  std::mutex mutex;
  Value rows;
  std::vector<Value> columns;
  std::shared_ptr<KeptRows> kept = std::make_shared<KeptRows>();
};

Plan::Plan(Context& context, std::string label, Value type, std::vector<PlanRef> inputs, Scanner scanner)
    : Table(std::move(type)),
      context_(context),
      label_(std::move(label)),
      inputs_(std::move(inputs)),
      scanner_(std::move(scanner)) {
  if (inputs_.size() == 1) file = inputs_[0]->file;
}

Plan::~Plan() { delete cache_.load(); }

Plan::Cache& Plan::cache() const {
  Cache* cache = cache_.load(std::memory_order_acquire);
  if (cache != nullptr) return *cache;
  auto made = std::make_unique<Cache>();
  return cache_.compare_exchange_strong(cache, made.get(), std::memory_order_acq_rel) ? *made.release()
                                                                                      : *cache;
}

Pieces Plan::Scan(const ScanRequest& request) const {
  if (!buffered) EndAnyRehearsal();
  CheckStack();
  const SiteScope at(site_);
  const Activity* activity = CurrentActivity();
  if (activity != nullptr && activity->scan_hook != nullptr) {
    if (const PlanRef other = activity->scan_hook->Redirect(*this)) return other->Scan(request);
  }
  const ScanRequest asked{context_.settings.modern ? request.columns : AllColumns(), request.expected_rows};
  // A hook may change what the inputs give, for its own activity alone.
  const bool may_keep =
      !buffered && (activity == nullptr || (!activity->only_surveys && activity->scan_hook == nullptr));
  const Cache* used = may_keep ? cache_.load(std::memory_order_acquire) : nullptr;
  // The plan is kept alive, so scanners and readers may borrow from it.
  return
      [self = PlanRef(this), may_keep, columns = asked.columns,
       gate = std::make_shared<const LossGate>(request),
       pieces = used != nullptr ? used->kept->Scan(context_, asked, scanner_) : scanner_(asked)]() -> Reader {
        CheckStack();
        const SiteScope at(self->site_);
        Reader reader = pieces();
        if (!reader && may_keep) self->cache().kept->NoteFullScan(columns);
        if (!reader) return nullptr;
        return [self, gate, reader = std::move(reader)] {
          std::optional<Batch> batch = self->Read(reader);
          if (batch && !batch->origin.losses.empty()) gate->Pass(*self, *batch);
          return batch;
        };
      };
}

std::optional<Batch> Plan::Read(const Reader& reader) const {
  CheckStack();
  context_.CheckCancelled();
  // Rows in memory take no time, and may come a few at a time from millions of nested tables.
  ActivityScope* const meter = buffered ? nullptr : ActivityScope::Current();
  if (meter != nullptr) meter->ChargeTime(CurrentSite());
  const bool leaves_step = CurrentSite() != site_;
  const SiteScope at(site_);
  const TryScope outside(false);
  std::optional<Batch> batch = reader();
  if (context_.analysis != nullptr && batch && leaves_step) context_.analysis->AddRows(site_, batch->rows);
  if (meter == nullptr) return batch;
  const double seconds = meter->ChargeTime(site_);
  if (inputs_.empty() && batch && !batch->origin.file.IsNull() && !PeekScope::active()) {
    Measures::File& file = meter->measures().files[batch->origin.file.AsString()];
    file.rows += static_cast<int64_t>(batch->rows);
    file.seconds += seconds;
  }
  return batch;
}

// A twin that shares the scanner, which the cache may hold without making a cycle of references.
PlanRef Plan::Twin() const {
  const SiteScope at(site_);
  const auto twin = Make<Plan>(context_, label_, type(), inputs_, scanner_);
  twin->navigate = navigate;
  twin->first_chosen_input = 0;
  twin->cache().kept = cache().kept;
  return twin;
}

Value Plan::Rows() const {
  const std::lock_guard lock(cache().mutex);
  Value& rows = cache().rows;
  if (rows.IsNull()) rows = ListOfRows(buffered ? PlanRef(this) : Twin());
  return rows;
}

Value Plan::ColumnAsList(int column) const {
  if (buffered) ExpectFilesIn(buffered->columns[column]);
  const std::lock_guard lock(cache().mutex);
  cache().columns.resize(width());
  Value& list = cache().columns[column];
  if (list.IsNull()) list = ListOfCells(buffered ? PlanRef(this) : Twin(), column);
  return list;
}

std::optional<Value> Plan::FindRow(const Record& key) const {
  return navigate ? navigate(key) : FindRowByKey(*this, key);
}

Value Plan::Select(const std::vector<std::string>& columns, bool missing_is_null) const {
  std::vector<OutputColumn> selected;
  selected.reserve(columns.size());
  for (const std::string& name : columns) {
    selected.push_back(missing_is_null && names().Find(name) < 0 ? NullColumn(name)
                                                                 : KeepColumn(*this, ColumnIndex(name)));
  }
  return WithChosenColumns(Project(PlanRef(this), "Select columns", std::move(selected)));
}

Value Plan::Append(const Value& other) const { return Combine(context_, {PlanRef(this), AsPlan(other)}); }

PlanRef AsPlan(const Value& table) { return PlanRef(static_cast<const Plan*>(&table.AsTable())); }

PlanRef MakePlan(Context& context, std::string label, Value type, std::vector<PlanRef> inputs,
                 Scanner scanner, RowFlow flow) {
  const auto plan =
      Make<Plan>(context, std::move(label), std::move(type), std::move(inputs), std::move(scanner));
  plan->flow = flow;
  return plan;
}

PlanRef WithChosenColumns(PlanRef plan, size_t first_input) {
  const_cast<Plan&>(*plan).first_chosen_input = first_input;
  return plan;
}

PlanRef WithFile(PlanRef plan, const Value& file) {
  const_cast<Plan&>(*plan).file = file;
  return plan;
}

}  // namespace pqflow
