#include "eval/loss_report.h"

#include <algorithm>

#include "value/activity.h"
#include "value/literal.h"

namespace pqflow {
namespace {

Error SwappedDates(Error error) {
  ErrorData& data = error.Edit();
  data.message = Format(
      "The text {} is a date only with day and month swapped, so this column's other dates are read the "
      "wrong way round.",
      Brief(data.detail));
  data.hint =
      R"(Pass the data's culture as the culture argument: "en-GB" has the day first, and "en-US" the month.)";
  return error;
}

void AddTo(std::vector<LossSummary>& summaries, const Loss& loss) {
  if (summaries.empty() || summaries.back().rule != loss.rule)
    summaries.push_back({{loss.rule, loss.first, 0}});
  LossSummary& summary = summaries.back();
  summary.count += loss.count;
  if (!loss.first->file.empty()) AddLoss(summary.files, loss);
}

}  // namespace

uint64_t LossOccasion::NewScan() {
  static std::atomic<uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

void LossReport::Begin(const std::string& output, std::set<std::string> queries_used) {
  const std::lock_guard lock(mutex_);
  current_[CurrentActivity()] = &ledgers_.emplace_back(Ledger{output, std::move(queries_used)});
}

LossReport::Ledger& LossReport::Current() {
  Ledger*& ledger = current_[CurrentActivity()];
  if (ledger == nullptr) ledger = &ledgers_.emplace_back();
  return *ledger;
}

bool LossReport::Accepts(const Ledger& ledger, const Loss& loss) const {
  const auto in = [&](const std::string& query) { return accepted_.contains({loss.rule, query}); };
  const Site* site = loss.first->site;
  return !CanStop(loss.rule) || in({}) || in(ledger.output) || (site != nullptr && in(site->query));
}

bool LossReport::Accepts(const Loss& loss) {
  const std::lock_guard lock(mutex_);
  return Accepts(Current(), loss);
}

void LossReport::Record(const Loss& loss, const LossOccasion& given) {
  const std::lock_guard lock(mutex_);
  Ledger& ledger = Current();
  LossOccasion occasion = given;
  if (const auto real = ledger.stand_ins.find(given.plan_of_extra_column); real != ledger.stand_ins.end())
    occasion.plan_of_extra_column = real->second;
  const size_t position = occasion.in_order ? ledger.entries.size() + 1 : 0;
  Entry& entry =
      ledger.entries
          .try_emplace({loss.rule, loss.first->file, occasion.plan_of_extra_column, Accepts(ledger, loss)},
                       Entry{{loss.rule, loss.first, 0}, occasion, position})
          .first->second;
  if (!occasion.in_order && loss.first->line < entry.loss.first->line) entry.loss.first = loss.first;
  if (occasion.user != nullptr) entry.occasion.user = occasion.user;
  entry.occasion.all_columns |= occasion.all_columns;
  entry.loss.count = std::max(entry.loss.count, entry.counts[occasion.scan] += loss.count);
}

void LossReport::RecordHandled(LossRule how, const std::vector<Error>& errors) {
  std::vector<Loss> losses;
  for (const Error& error : errors) {
    AddLoss(losses, {how, error});
    // An error that names no column was made inside the `try` that caught it.
    if (error->date_if_swapped && (how != LossRule::kCaughtErrors || !error->column.empty()))
      SuspectDateOrder(error);
  }
  for (const Loss& loss : losses) Record(loss);
}

void LossReport::SuspectDateOrder(const Error& error) {
  const std::lock_guard lock(mutex_);
  const DateColumn column{error->site, error->file, error->column};
  Loss& loss = Current().odd_dates.try_emplace(column, Loss{LossRule::kWrongCulture, error, 0}).first->second;
  if (error->line > 0 && (error->line < loss.first->line || loss.first->line == 0)) loss.first = error;
  ++loss.count;
}

void LossReport::ConfirmDateOrder(const std::string& file, const std::string& column) {
  const std::lock_guard lock(mutex_);
  ordered_dates_.emplace(CurrentSite(), file, column);
}

bool LossReport::Refuses(const Error& error) {
  const Loss loss{LossRule::kWrongCulture, error};
  if (guards_numbers && !Accepts(loss)) return true;
  if (HeldMisreads* held = HeldMisreads::current_) {
    AddLoss(held->losses, loss);
  } else {
    Record(loss);
  }
  return false;
}

void LossReport::RecordOnce(LossRule rule, const Error& error) {
  Record({rule, error}, {.scan = LossOccasion::NewScan(), .once = true});
}

void LossReport::NoteListing(std::vector<ListedFile> files) {
  const std::lock_guard lock(mutex_);
  listings_.push_back(std::move(files));
}

void LossReport::NoteRead(const std::string& path, const Value& binary) {
  const std::lock_guard lock(mutex_);
  Current().files.read.try_emplace(path, binary);
}

void LossReport::NoteSheet(const std::string& path, const std::string& sheet) {
  const std::lock_guard lock(mutex_);
  Current().files.sheets[CurrentSite()][path].insert(sheet);
}

FilesUsed LossReport::Files() {
  const std::lock_guard lock(mutex_);
  FilesUsed files = Current().files;
  files.listings = listings_;
  if (const auto early = current_.find(nullptr); early != current_.end())
    files.read.insert_range(early->second->files.read);
  return files;
}

void LossReport::NoteStandIn(const void* copy, const void* plan) {
  const std::lock_guard lock(mutex_);
  Current().stand_ins[copy] = plan;
}

LossReport::Extract LossReport::TakeExtract() {
  const std::lock_guard lock(mutex_);
  Ledger& ledger = Current();
  Extract extract{.odd_dates = std::exchange(ledger.odd_dates, {}),
                  .ordered_dates = ordered_dates_,
                  .files = std::exchange(ledger.files, {})};
  for (const auto& [key, entry] : std::exchange(ledger.entries, {})) {
    Extract::Case& met = extract.cases.emplace_back(entry.loss, entry.occasion);
    for (const auto& [scan, count] : entry.counts) {
      int64_t& most = scan == 0 ? met.without_scan : met.in_a_scan;
      most = std::max(most, count);
    }
  }
  return extract;
}

void LossReport::Absorb(const Extract& extract, uint64_t scan,
                        const std::function<bool(const std::string& file)>& is_repeated) {
  for (const Extract::Case& met : extract.cases) {
    const auto record = [&](int64_t count, uint64_t in_scan) {
      LossOccasion occasion = met.occasion;
      occasion.scan = in_scan;
      Record({met.loss.rule, met.loss.first, count}, occasion);
    };
    if (met.occasion.once || is_repeated(met.loss.first->file)) {
      record(met.loss.count, LossOccasion::NewScan());
    } else {
      record(met.without_scan, 0);
      record(met.in_a_scan, scan);
    }
  }
  const std::lock_guard lock(mutex_);
  Ledger& ledger = Current();
  for (const auto& [column, loss] : extract.odd_dates) {
    const auto [known, is_new] = ledger.odd_dates.try_emplace(column, loss);
    int64_t& count = known->second.count;
    if (!is_new) count = is_repeated(loss.first->file) ? std::max(count, loss.count) : count + loss.count;
  }
  ordered_dates_.insert(extract.ordered_dates.begin(), extract.ordered_dates.end());
  ledger.files.read.insert(extract.files.read.begin(), extract.files.read.end());
  for (const auto& [step, workbooks] : extract.files.sheets) {
    for (const auto& [path, sheets] : workbooks) ledger.files.sheets[step][path].insert_range(sheets);
  }
}

std::vector<LossReport::Entry> LossReport::EntriesFor(const Ledger& ledger,
                                                      const KeepsColumns& keeps_columns) const {
  std::vector<Entry> entries;
  for (const Ledger& each : ledgers_) {
    for (const auto& [key, entry] : each.entries) {
      const Site* user = entry.occasion.user;
      const bool shared = user != nullptr && CanStop(entry.loss.rule) &&
                          ledger.queries_used.contains(user->query) && !ledger.entries.contains(key);
      if (&each != &ledger && !shared) continue;
      if (entry.occasion.plan_of_extra_column == nullptr || !keeps_columns || keeps_columns(entry.occasion))
        entries.push_back(entry);
    }
  }
  for (const auto& [column, loss] : ledger.odd_dates) {
    if (!ordered_dates_.contains(column))
      entries.push_back({{loss.rule, SwappedDates(loss.first), loss.count}});
  }
  return entries;
}

LossReport::Verdict LossReport::Judge(const KeepsColumns& keeps_columns) {
  const std::lock_guard lock(mutex_);
  const Ledger& ledger = Current();
  std::vector<Entry> entries = EntriesFor(ledger, keeps_columns);
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    const Error& first = entry.loss.first;
    return std::tie(entry.loss.rule, entry.position, first->file, first->line, first->column);
  });
  Verdict verdict;
  for (const Entry& entry : entries)
    AddTo(Accepts(ledger, entry.loss) ? verdict.counted : verdict.stopping, entry.loss);
  return verdict;
}

}  // namespace pqflow
