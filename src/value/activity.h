// value/activity.h: what the threads that work for one output have done, kept apart from other outputs'.
//
// A thread works for the activity of the thread that started it (see RunOnThreads). Outside an activity
// nothing is measured.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "value/per_thread.h"
#include "value/site.h"

namespace pqflow {

class ScanHook;  // table/plan.h

// The threads that several activities share. Each activity holds one for as long as it runs, so it never
// waits for another.
class ThreadBudget {
 public:
  explicit ThreadBudget(size_t threads) : spare_(threads) {}

  // Waits for a thread. False if `unwanted` is set first, after which someone must call Wake.
  bool Take(const std::atomic<bool>& unwanted);
  void GiveBack();
  void Wake();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t spare_;
};

// Of the scan that is under way. Any thread may add to these or read them.
struct Progress {
  std::atomic<int64_t> pieces_known{0};  // A lower bound, which grows as listings are read.
  std::atomic<int64_t> pieces_done{0};
  std::atomic<int64_t> rows{0};
};

// Since some fixed moment.
double SteadySeconds();

// Times are summed over threads.
struct Measures {
  struct File {
    int64_t rows = 0;
    double seconds = 0;
  };

  // The reading of one piece. The times are as SteadySeconds gives them.
  struct Piece {
    double begin = 0, end = 0;
    size_t thread = 0;
    int64_t rows = 0;
    std::string file;  // Of its first rows, if known.
  };
  static constexpr size_t kMaxPieces = 1000;

  std::vector<Piece> pieces;  // Each thread's first kMaxPieces.
  int64_t bytes_read = 0;
  std::unordered_map<const Site*, double> step_seconds;  // Under null, the time outside every step.
  std::unordered_map<std::string, File> files;
};

struct Activity {
  // Set these before it starts.
  ThreadBudget* threads = nullptr;
  ScanHook* scan_hook = nullptr;
  bool only_surveys = false;  // RunPieces then throws a Fault with the reason kNeedsAllRows.
  static constexpr std::string_view kNeedsAllRows = "pqflow.NeedsAllRows";

  Progress progress;
  std::atomic<bool> interpreted{false};  // Some expression over a table ran row by row.
  std::atomic<size_t> source_pieces{0};  // Of the widest scan whose pieces read files.

  std::mutex mutex;
  Measures measures;  // Each thread adds its share when its ActivityScope ends.
};

// Makes this thread work for `activity`, which may be null, until the scope ends.
class ActivityScope {
 public:
  explicit ActivityScope(Activity* activity);
  ActivityScope(const ActivityScope&) = delete;
  ~ActivityScope();

  // Null unless this thread works for an activity.
  static ActivityScope* Current() { return current_; }
  Activity& activity() const { return *activity_; }
  // This thread's share.
  Measures& measures() { return measures_; }

  // Both end a stretch of this thread's time. The first adds it to a step, and returns its seconds.
  double ChargeTime(const Site* step);
  double SkipTime();

 private:
  static inline constinit PQFLOW_THREAD_LOCAL ActivityScope* current_ = nullptr;

  Activity* activity_;
  ActivityScope* outer_;
  Measures measures_;
  int64_t mark_ = 0;  // In nanoseconds.
};

inline Activity* CurrentActivity() {
  return ActivityScope::Current() == nullptr ? nullptr : &ActivityScope::Current()->activity();
}

inline void NoteInterpreted() {
  if (Activity* activity = CurrentActivity()) activity->interpreted.store(true, std::memory_order_relaxed);
}

inline void NoteBytesRead(size_t bytes) {
  if (ActivityScope* scope = ActivityScope::Current())
    scope->measures().bytes_read += static_cast<int64_t>(bytes);
}

}  // namespace pqflow
