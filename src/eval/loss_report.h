// eval/loss_report.h: gathers the losses of a run, for each output, until its commit. Any thread may call it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "eval/files_used.h"
#include "eval/garbled_text.h"
#include "eval/loss.h"
#include "value/culture.h"
#include "value/per_thread.h"

namespace pqflow {

struct Activity;  // value/activity.h

// Where a loss was met.
struct LossOccasion {
  // Scans of one file meet the same cases, so only the largest count holds. Without a scan, counts add up.
  uint64_t scan = 0;
  // If the loss is that of a column which nobody named: the plan that gave its rows.
  const void* plan_of_extra_column = nullptr;
  bool all_columns = false;  // Were asked of that plan.
  // The step that used the rows. What it made of them may be kept, and serve other outputs.
  const Site* user = nullptr;
  bool in_order = false;  // Such losses come in the order of the output's rows.
  bool once = false;      // It is a fact about a file, however many processes read parts of that.

  static uint64_t NewScan();
};

class LossReport final : public MisreadPolicy {
 public:
  // Set these before evaluating.
  void Accept(LossRule rule, const std::string& only_in_query = {}) {
    accepted_.emplace(rule, only_in_query);
  }
  bool guards_numbers = false;  // A misread number is an error unless it is accepted.

  // The calls below are for the output of this thread's activity, which starts here.
  void Begin(const std::string& output, std::set<std::string> queries_used);
  bool Accepts(const Loss& loss);
  void Record(const Loss& loss, const LossOccasion& occasion = {});
  // Errors that the M chose to put up with.
  void RecordHandled(LossRule how, const std::vector<Error>& errors);
  // A date that failed, and is a loss unless its column also has dates that only this culture's order fits.
  void SuspectDateOrder(const Error& error);
  void ConfirmDateOrder(const std::string& file, const std::string& column);
  bool Refuses(const Error& error) override;
  // A fact about a file, which counts once however often it is met.
  void RecordOnce(LossRule rule, const Error& error);

  void NoteListing(std::vector<ListedFile> files);
  void NoteRead(const std::string& path, const Value& binary = {});
  void NoteSheet(const std::string& path, const std::string& sheet);
  // With the whole run's listings, and what was read before any output began.
  FilesUsed Files();

  // Whether the output would have held a further column of a plan.
  using KeepsColumns = std::function<bool(const LossOccasion&)>;
  struct Verdict {
    std::vector<LossSummary> stopping, counted;
  };
  Verdict Judge(const KeepsColumns& keeps_columns = nullptr);

  // What is recorded for `copy`, a plan that lives as long as the output is written, counts for `plan`.
  void NoteStandIn(const void* copy, const void* plan);

  // What was recorded for an output, for another process or activity to take in.
  using DateColumn = std::tuple<const Site*, std::string, std::string>;  // With its file and name.
  struct Extract {
    struct Case {
      Loss loss;
      LossOccasion occasion;
      int64_t without_scan = 0, in_a_scan = 0;  // Counts.
    };
    std::vector<Case> cases;
    std::map<DateColumn, Loss> odd_dates;
    std::set<DateColumn> ordered_dates;
    FilesUsed files;  // Without the listings.
  };
  Extract TakeExtract();
  // Extracts with the same `scan` are of different rows, so their counts add up; but not for a file that
  // `is_repeated`, which each may have read whole.
  void Absorb(const Extract& extract, uint64_t scan,
              const std::function<bool(const std::string& file)>& is_repeated);

  GarbledText garbled;

 private:
  struct Entry {
    Loss loss;
    LossOccasion occasion;
    size_t position = 0;  // Zero unless it came in order.
    std::map<uint64_t, int64_t> counts;
  };
  struct Ledger {
    std::string output;
    std::set<std::string> queries_used;
    std::map<std::tuple<LossRule, std::string, const void*, bool>, Entry> entries;
    std::map<DateColumn, Loss> odd_dates;
    FilesUsed files;
    std::map<const void*, const void*> stand_ins;
  };

  // Under the lock.
  Ledger& Current();
  bool Accepts(const Ledger& ledger, const Loss& loss) const;
  std::vector<Entry> EntriesFor(const Ledger& ledger, const KeepsColumns& keeps_columns) const;

  std::set<std::pair<LossRule, std::string>> accepted_;
  std::mutex mutex_;
  std::deque<Ledger> ledgers_;
  std::map<const Activity*, Ledger*> current_;
  std::set<DateColumn> ordered_dates_;
  std::vector<std::vector<ListedFile>> listings_;
};

// Holds back the accepted misreadings on this thread, for a step that can say where they are.
class HeldMisreads {
 public:
  HeldMisreads() : outer_(std::exchange(current_, this)) {}
  HeldMisreads(const HeldMisreads&) = delete;
  ~HeldMisreads() { current_ = outer_; }

  std::vector<Loss> losses;

 private:
  friend class LossReport;
  static inline constinit PQFLOW_THREAD_LOCAL HeldMisreads* current_ = nullptr;

  HeldMisreads* outer_;
};

}  // namespace pqflow
