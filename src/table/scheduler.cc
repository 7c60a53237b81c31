#include "table/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

#include "value/activity.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

constexpr size_t kMaxPiecesPerRun = 4096;

constinit PQFLOW_THREAD_LOCAL bool inside_worker = false;
constinit PQFLOW_THREAD_LOCAL size_t worker_index = 0;

Fault Abandoned() { return {Error("pqflow.Cancelled", "An earlier piece failed.")}; }

// Stands for a piece that could not be made, so that its failure comes in order.
Reader FailingReader(std::exception_ptr failure) {
  return [failure = std::move(failure)]() -> std::optional<Batch> { std::rethrow_exception(failure); };
}

int64_t BytesReadByThisThread() {
  ActivityScope* const meter = ActivityScope::Current();
  return meter == nullptr ? 0 : meter->measures().bytes_read;
}

// A scan that another waits for, such as a sort's, counts from zero and then hands the counters back.
class OwnProgress {
 public:
  explicit OwnProgress(Progress& progress)
      : progress_(progress),
        pieces_known_(progress.pieces_known.exchange(0)),
        pieces_done_(progress.pieces_done.exchange(0)),
        rows_(progress.rows.exchange(0)) {}
  OwnProgress(const OwnProgress&) = delete;
  ~OwnProgress() {
    progress_.pieces_known = pieces_known_;
    progress_.pieces_done = pieces_done_;
    progress_.rows = rows_;
  }

 private:
  Progress& progress_;
  int64_t pieces_known_, pieces_done_, rows_;
};

class Schedule {
 public:
  Schedule(Context& context, Pieces pieces, const RunOptions& options, const std::function<void(Run&)>& work)
      : context_(context), source_(std::move(pieces)), options_(options), work_(work) {}

  size_t Execute() {
    threads_ = context_.settings.partitioned && !inside_worker ? context_.settings.threads : 1;
    const OwnProgress own(progress_);
    Fetch(2);
    // A lone piece is not run as a worker, so that what it reads inside can still be spread over threads.
    if (threads_ == 1 || ready_.size() < 2) {
      threads_ = 1;
      Work();
    } else {
      RunOnThreads(threads_, [this](size_t index) { WorkWithinBudget(index); });
    }
    if (activity_ != nullptr && read_files_ && activity_->source_pieces < fetched_) {
      activity_->source_pieces = fetched_;
    }
    if (failure_) std::rethrow_exception(failure_);
    return fetched_;
  }

 private:
  struct Slot {
    std::deque<std::function<void()>> actions;
    bool finished = false;
  };

  class Claim final : public Run {
   public:
    Claim(Schedule& schedule, size_t index, std::deque<Reader> pieces)
        : schedule_(schedule), index_(index), pieces_(std::move(pieces)) {}

    std::optional<Batch> Next() override {
      while (!pieces_.empty()) {
        if (schedule_.failed_run_.load(std::memory_order_relaxed) <= index_) throw Abandoned();
        if (piece_.begin == 0 && schedule_.activity_ != nullptr) piece_.begin = SteadySeconds();
        const int64_t bytes_before = BytesReadByThisThread();
        std::optional<Batch> batch = pieces_.front()();
        if (BytesReadByThisThread() != bytes_before) schedule_.read_files_ = true;
        if (!batch) {
          pieces_.pop_front();
          schedule_.CountPiece(std::exchange(piece_, {}));
        } else if (batch->rows > 0) {
          if (piece_.rows == 0 && !batch->origin.file.IsNull()) piece_.file = batch->origin.file.AsString();
          piece_.rows += static_cast<int64_t>(batch->rows);
          schedule_.progress_.rows += static_cast<int64_t>(batch->rows);
          return batch;
        }
      }
      return std::nullopt;
    }

    void InOrder(std::function<void()> action) override { schedule_.Submit(index_, std::move(action)); }
    size_t index() const { return index_; }

   private:
    Schedule& schedule_;
    size_t index_;
    std::deque<Reader> pieces_;
    Measures::Piece piece_;
  };

  // The first worker stands in for the calling thread. The others join as other activities spare threads.
  void WorkWithinBudget(size_t index) {
    inside_worker = true;
    worker_index = index;
    ThreadBudget* const budget = activity_ == nullptr ? nullptr : activity_->threads;
    if (budget == nullptr) return Work();
    if (index == 0) {
      Work();
      all_claimed_ = true;
      return budget->Wake();
    }
    const bool joins = budget->Take(all_claimed_);
    ActivityScope::Current()->SkipTime();
    if (!joins) return;
    Work();
    budget->GiveBack();
  }

  void Work() {
    while (std::optional<Claim> run = NextRun()) {
      try {
        work_(*run);
      } catch (...) {
        const std::lock_guard lock(order_mutex_);
        Fail(run->index());
      }
      std::unique_lock lock(order_mutex_);
      slots_[run->index() - head_].finished = true;
      Drain(lock);
    }
  }

  // Under source_mutex_, or before there are workers.
  void Fetch(size_t wanted) {
    while (source_ && ready_.size() < wanted) {
      Reader reader;
      try {
        reader = source_();
        if (!reader) source_ = nullptr;
      } catch (...) {
        reader = FailingReader(std::current_exception());
        source_ = nullptr;
      }
      if (!reader) return;
      ready_.push_back(std::move(reader));
      ++fetched_;
      progress_.pieces_known = std::max(progress_.pieces_known.load(), static_cast<int64_t>(fetched_));
    }
  }

  std::optional<Claim> NextRun() {
    const std::lock_guard source_lock(source_mutex_);
    if (failed_run_ != SIZE_MAX) return std::nullopt;
    // Until a piece has been read there is no telling how many make a run.
    const size_t done = pieces_done_;
    const size_t wanted = done == 0 ? 1
                                    : std::clamp<size_t>(options_.rows_per_run() / (1 + rows_done_ / done), 1,
                                                         kMaxPiecesPerRun);
    // Looking ahead lets the last pieces be shared out evenly.
    Fetch(wanted * threads_);
    if (ready_.empty()) return std::nullopt;
    const auto end =
        ready_.begin() + static_cast<ptrdiff_t>(std::min(wanted, (ready_.size() + threads_ - 1) / threads_));
    std::deque<Reader> pieces(std::make_move_iterator(ready_.begin()), std::make_move_iterator(end));
    ready_.erase(ready_.begin(), end);
    const std::lock_guard order_lock(order_mutex_);
    slots_.emplace_back();
    return std::optional<Claim>(std::in_place, *this, head_ + slots_.size() - 1, std::move(pieces));
  }

  void CountPiece(Measures::Piece piece) {
    rows_done_ += piece.rows;
    ++pieces_done_;
    ++progress_.pieces_done;
    if (activity_ == nullptr) return;
    std::vector<Measures::Piece>& timeline = ActivityScope::Current()->measures().pieces;
    piece.end = SteadySeconds();
    piece.thread = worker_index;
    if (timeline.size() < Measures::kMaxPieces) timeline.push_back(std::move(piece));
  }

  void Submit(size_t run, std::function<void()> action) {
    std::unique_lock lock(order_mutex_);
    // The earliest run waits only for its own actions, so there is always progress.
    changed_.wait(lock, [&] {
      return failed_run_ <= run ||
             (run == head_ ? slots_.front().actions.empty() : waiting_actions_ < threads_);
    });
    if (failed_run_ <= run) throw Abandoned();
    slots_[run - head_].actions.push_back(std::move(action));
    ++waiting_actions_;
    Drain(lock);
  }

  // Calls the actions whose turn has come, unless another thread is doing so.
  void Drain(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(draining_, true)) return;
    while (!slots_.empty() && head_ <= failed_run_) {
      Slot& slot = slots_.front();
      if (slot.actions.empty()) {
        if (!slot.finished) break;
        slots_.pop_front();
        ++head_;
        continue;
      }
      std::function<void()> action = std::move(slot.actions.front());
      slot.actions.pop_front();
      lock.unlock();
      try {
        std::exchange(action, nullptr)();
        lock.lock();
      } catch (...) {
        lock.lock();
        // It comes before whatever the run itself met later.
        Fail(head_);
        failure_ = std::current_exception();
        slot.actions.clear();
      }
      --waiting_actions_;
      changed_.notify_all();
    }
    draining_ = false;
    changed_.notify_all();
  }

  // Under order_mutex_, in a handler.
  void Fail(size_t run) {
    if (run >= failed_run_) return;
    failure_ = std::current_exception();
    failed_run_ = run;
    changed_.notify_all();
  }

  Context& context_;
  Pieces source_;
  const RunOptions& options_;
  const std::function<void(Run&)>& work_;
  size_t threads_ = 1;
  Activity* const activity_ = inside_worker ? nullptr : CurrentActivity();
  Progress unseen_;
  Progress& progress_ = activity_ == nullptr ? unseen_ : activity_->progress;
  std::atomic<bool> read_files_ = false;
  std::atomic<bool> all_claimed_ = false;

  std::mutex source_mutex_;
  std::deque<Reader> ready_;
  size_t fetched_ = 0;
  std::atomic<size_t> pieces_done_ = 0;
  std::atomic<size_t> rows_done_ = 0;

  std::mutex order_mutex_;
  std::condition_variable changed_;
  std::deque<Slot> slots_;  // From the earliest run whose actions are not all done.
  size_t head_ = 0;
  size_t waiting_actions_ = 0;
  bool draining_ = false;
  std::atomic<size_t> failed_run_ = SIZE_MAX;
  std::exception_ptr failure_;
};

}  // namespace

size_t RunPieces(Context& context, Pieces pieces, const RunOptions& options,
                 const std::function<void(Run&)>& work) {
  if (const Activity* activity = CurrentActivity(); activity != nullptr && activity->only_surveys) {
    throw Fault{Error(Activity::kNeedsAllRows, "A step needs all the rows of its input.")};
  }
  return Schedule(context, std::move(pieces), options, work).Execute();
}

}  // namespace pqflow
