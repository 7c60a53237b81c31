#include "table/kept_rows.h"

#include <algorithm>
#include <deque>

#include "eval/memory.h"
#include "table/held_rows.h"
#include "table/stages.h"
#include "table/step_facts.h"
#include "table/unpinned.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

// This thread reads for a step that is being kept, whose inputs then need not be, unless it scans them again.
constinit PQFLOW_THREAD_LOCAL bool keeping = false;

class KeepingScope {
 public:
  explicit KeepingScope(bool keeps) : outer_(std::exchange(keeping, keeping || keeps)) {}
  KeepingScope(const KeepingScope&) = delete;
  ~KeepingScope() { keeping = outer_; }

 private:
  bool outer_;
};

bool Covers(const ColumnMask& held, const ColumnMask& wanted) {
  return std::equal(held.begin(), held.end(), wanted.begin(), std::greater_equal<>());
}

// A computed cell can go to disk, and a pending one cannot. Those that nobody asked for stay pending.
void SettleWanted(Batch& batch, const ColumnMask& wanted) {
  for (size_t column = 0; column < wanted.size(); ++column) {
    if (wanted[column]) batch.columns[column] = batch.columns[column].Settle();
  }
}

}  // namespace

// The batches of one scan, by piece. They are kept only if every piece is read to its end. Without a spill
// they are dropped once they do not fit.
class KeptRows::Recording : public std::enable_shared_from_this<Recording> {
 public:
  Recording(Context& context, std::weak_ptr<KeptRows> owner, ColumnMask columns, SpillRef spill = nullptr)
      : context_(context), owner_(std::move(owner)), columns_(std::move(columns)), spill_(std::move(spill)) {}

  const ColumnMask& columns() const { return columns_; }

  Pieces Record(const Scanner& scanner, const ColumnMask& wanted) {
    const KeepingScope scope(!spill_);
    return [self = shared_from_this(), pieces = scanner({columns_}), wanted]() -> Reader {
      const KeepingScope scope(!self->spill_);
      Reader reader = pieces();
      if (!reader) {
        self->Close();
        return nullptr;
      }
      return [self, reader = std::move(reader), wanted, piece = self->Open()]() -> std::optional<Batch> {
        const KeepingScope scope(!self->spill_);
        std::optional<Batch> batch = reader();
        if (!batch) {
          self->Close();
          return std::nullopt;
        }
        if (self->spill_) SettleWanted(*batch, wanted);
        batch = Unpinned(std::move(*batch));
        self->Add(piece, *batch);
        return KeepOnly(std::move(*batch), wanted);
      };
    };
  }

  Pieces Replay(const ColumnMask& wanted) {
    return [self = shared_from_this(), wanted, next = size_t{0}]() mutable -> Reader {
      // Otherwise a chain of steps that each combine two parts of the last would double its empty pieces each
      // time.
      while (next < self->pieces_.size() && self->pieces_[next].empty()) ++next;
      if (next == self->pieces_.size()) return nullptr;
      return [self, wanted, &batches = self->pieces_[next++], at = size_t{0}]() mutable {
        return at < batches.size() ? std::optional(KeepOnly(batches[at++].Read(), wanted)) : std::nullopt;
      };
    };
  }

 private:
  size_t Open() {
    const std::lock_guard lock(mutex_);
    ++open_;
    pieces_.emplace_back();
    return pieces_.size() - 1;
  }

  void Add(size_t piece, const Batch& batch) {
    if (batch.rows == 0 || too_large_) return;
    std::optional<HeldBatch> held = spill_ ? HeldBatch(spill_, batch) : HeldBatch::IfRoom(context_, batch);
    const std::lock_guard lock(mutex_);
    if (too_large_) return;
    if (held) return pieces_[piece].push_back(std::move(*held));
    too_large_ = true;
    pieces_.clear();
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    if (--open_ > 0) return;
    if (const std::shared_ptr<KeptRows> owner = owner_.lock()) {
      const std::lock_guard owner_lock(owner->mutex_);
      owner->too_large_ = too_large_;
      owner->under_way_.reset();
      if (!too_large_) owner->kept_ = shared_from_this();
    }
  }

  Context& context_;
  std::weak_ptr<KeptRows> owner_;
  ColumnMask columns_;
  SpillRef spill_;
  std::mutex mutex_;
  std::deque<std::vector<HeldBatch>> pieces_;
  size_t open_ = 1;  // Pieces, and the scan that gives them.
  std::atomic<bool> too_large_ = false;
};

PlanRef KeptRows::Staged(const PlanRef& table, std::string label) {
  const SiteScope at(table->site());
  auto scanner = [kept = std::make_shared<KeptRows>(), table](const ScanRequest& request) {
    return kept->ScanStaged(table, request);
  };
  return MakePlan(table->context(), std::move(label), table->type(), {table},
                  DescribedScanner{StagesRows(), std::move(scanner)});
}

Pieces KeptRows::ScanStaged(const PlanRef& table, const ScanRequest& request) {
  {
    const std::lock_guard lock(mutex_);
    if (kept_) return kept_->Replay(request.columns);
  }
  Context& context = table->context();
  return std::make_shared<Recording>(context, weak_from_this(), table->AllColumns(),
                                     std::make_shared<Spill>(context))
      ->Record([&](const ScanRequest& all) { return table->Scan(all); }, request.columns);
}

void KeptRows::NoteFullScan(const ColumnMask& columns) {
  const std::lock_guard lock(mutex_);
  ++full_scans_;
  asked_.resize(columns.size());
  std::transform(columns.begin(), columns.end(), asked_.begin(), asked_.begin(), std::logical_or<>());
}

Pieces KeptRows::Scan(Context& context, const ScanRequest& request, const Scanner& scanner) {
  std::shared_ptr<Recording> recording;
  {
    const std::lock_guard lock(mutex_);
    if (kept_ && Covers(kept_->columns(), request.columns)) return kept_->Replay(request.columns);
    // Rows that hold random numbers differ from scan to scan.
    if (full_scans_ > (keeping ? 1 : 0) && !too_large_ && under_way_.expired() &&
        request.expected_rows == SIZE_MAX && !context.mentions_volatile) {
      ColumnMask columns = request.columns;
      for (size_t column = 0; column < columns.size(); ++column)
        columns[column] = columns[column] || asked_[column] || kept_;
      under_way_ = recording = std::make_shared<Recording>(context, weak_from_this(), std::move(columns));
    }
  }
  return recording ? recording->Record(scanner, request.columns) : scanner(request);
}

}  // namespace pqflow
