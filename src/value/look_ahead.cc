#include "value/look_ahead.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

#include "value/per_thread.h"

namespace pqflow {
namespace {

constexpr size_t kMostAhead = 32;
constexpr size_t kMostSkipped = 1024;
// Each rehearsal repeats the work of the one before.
constexpr int kMostRehearsals = 4;

constinit std::atomic<bool> requests_named = false;

// The pending cells of one column.
class Siblings {
 public:
  size_t Add(Lazy cell) {
    slots_.push_back({std::move(cell)});
    return slots_.size() - 1;
  }

  void Remove(size_t index) {
    Slot removed;  // Freed outside the lock.
    const std::scoped_lock lock(mutex_);
    std::swap(removed, slots_[index]);
  }

  void RehearseAfter(size_t index) {
    makes_requests = true;
    const size_t end = std::min(slots_.size(), index + kMostSkipped);
    for (size_t left = ItemsAhead(demanded); left > 0 && ++index < end;) {
      std::unique_lock lock(mutex_);
      Slot& slot = slots_[index];
      if (!slot.cell.is_thunk()) continue;
      --left;
      const bool is_due =
          slot.rehearsals == 0 || (slot.rehearsals < kMostRehearsals && slot.can_go_on && slot.can_go_on());
      if (!is_due) continue;
      ++slot.rehearsals;
      slot.can_go_on = nullptr;
      const Lazy cell = slot.cell;
      lock.unlock();
      std::function<bool()> can_go_on = Rehearse(cell);
      lock.lock();
      slot.can_go_on = std::move(can_go_on);
    }
  }

  std::atomic<size_t> demanded = 0;
  std::atomic<bool> makes_requests = false;

 private:
  struct Slot {
    Lazy cell;
    int rehearsals = 0;
    std::function<bool()> can_go_on;
  };

  static std::function<bool()> Rehearse(const Lazy& cell) {
    Rehearsal rehearsal;
    const std::unique_ptr<Rehearsal, void (*)(Rehearsal*)> scope(
        Rehearsal::current = &rehearsal, [](Rehearsal*) { Rehearsal::current = nullptr; });
    try {
      cell.Settle();
      return nullptr;
    } catch (const Fault&) {  // A real one comes again if the cell is demanded.
      return std::move(rehearsal.can_go_on);
    }
  }

  std::mutex mutex_;
  std::vector<Slot> slots_;
};

// A cell that this thread is computing, within those that need it.
struct Running {
  Running(Siblings& siblings, size_t index) : siblings(siblings), index(index) { innermost = this; }
  Running(const Running&) = delete;
  ~Running() { innermost = outer; }

  static inline constinit PQFLOW_THREAD_LOCAL const Running* innermost = nullptr;

  Siblings& siblings;
  size_t index;
  const Running* outer = innermost;
};

class LinkedCell final : public Thunk {
 public:
  LinkedCell(std::shared_ptr<Siblings> siblings, const Lazy& cell)
      : siblings_(std::move(siblings)), index_(siblings_->Add(cell)), cell_(cell) {}
  ~LinkedCell() override {
    if (siblings_) siblings_->Remove(index_);
  }

 private:
  Lazy Compute() override {
    if (Rehearsal::current != nullptr) return cell_.SettleOrOverflow();
    ++siblings_->demanded;
    if (siblings_->makes_requests) siblings_->RehearseAfter(index_);
    const Running running(*siblings_, index_);
    return cell_.SettleOrOverflow();
  }
  void DropInputs() override {
    std::exchange(siblings_, nullptr)->Remove(index_);
    cell_ = {};
  }

  std::shared_ptr<Siblings> siblings_;
  size_t index_;
  Lazy cell_;
};

}  // namespace

void NoteNamedFunction(std::string_view name) {
  if (name == "Web.Contents" || name == "Web.Headers" || name == "OData.Feed" ||
      name.starts_with("SharePoint."))
    requests_named = true;
}

bool LooksAhead() { return requests_named.load(std::memory_order_relaxed); }

void LinkForLookAhead(std::vector<Lazy>& cells) {
  const auto siblings = std::make_shared<Siblings>();
  for (Lazy& cell : cells) {
    if (cell.IsPending()) cell = Lazy(Make<LinkedCell>(siblings, cell));
  }
}

void LookAhead() {
  constexpr int kMostLevels = 8;
  if (Rehearsal::current != nullptr) return;
  const Running* cell = Running::innermost;
  for (int level = 0; cell != nullptr && level < kMostLevels; cell = cell->outer, ++level) {
    cell->siblings.RehearseAfter(cell->index);
  }
}

size_t ItemsAhead(size_t demanded) { return demanded < 2 ? 0 : std::min(kMostAhead, 8 * (demanded - 1)); }

void EndAnyRehearsal(std::function<bool()> can_go_on) {
  if (Rehearsal::current == nullptr) return;
  Rehearsal::current->can_go_on = std::move(can_go_on);
  throw Fault{Error("pqflow.Rehearsal", "A cell was computed ahead as far as it could be.")};
}

}  // namespace pqflow
