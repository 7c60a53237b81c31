#include "dataflow/runs/history.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <fstream>

#include "storage/store.h"
#include "storage/uuid.h"

namespace pqflow {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptRuns = 1000;

fs::path RunsFolder(const std::string& workspace) { return fs::path(workspace) / ".pqflow" / "runs"; }
fs::path RecordOf(const fs::path& folder, const std::string& id) { return folder / (id + ".json"); }
fs::path LockOf(const fs::path& folder, const std::string& id) { return folder / (id + ".lock"); }

// In UTC. The milliseconds follow the pattern.
std::string Stamp(std::chrono::system_clock::time_point time, const char* pattern) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
  const std::time_t seconds = milliseconds / 1000;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), pattern, gmtime_r(&seconds, &parts));
  return Format("{}{:03}", text.data(), milliseconds % 1000);
}

std::string IsoTime(std::chrono::system_clock::time_point time) { return Stamp(time, "%FT%T.") + 'Z'; }

// Newest first.
std::vector<std::string> Ids(const fs::path& folder) {
  std::vector<std::string> ids;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".json") ids.push_back(entry.path().stem());
  }
  std::sort(ids.rbegin(), ids.rend());
  return ids;
}

bool IsRunning(const fs::path& folder, const std::string& id) {
  const int lock = open(LockOf(folder, id).c_str(), O_RDONLY | O_CLOEXEC);
  if (lock < 0) return false;
  const bool held = flock(lock, LOCK_SH | LOCK_NB) != 0;
  close(lock);
  return held;
}

// Inside RunGuarded.
RunReport Load(const fs::path& folder, const std::string& id) {
  // Asked first, since a run stores its last record before it lets go.
  const bool running = IsRunning(folder, id);
  const Location file{.path = RecordOf(folder, id)};
  RunReport report;
  try {
    report = ReportFromJson(file.ReadAll()->view());
  } catch (const Error& error) {
    throw Error("DataFormat.Error",
                Format("We cannot read the run record '{}'. {}", file.path, error->message.AsString()));
  }
  if (running || report.status != RunStatus::kInProgress) return report;
  report.status = RunStatus::kKilled;
  for (QueryReport& query : report.queries) {
    if (query.status == RunStatus::kInProgress) query.status = RunStatus::kKilled;
  }
  return report;
}

}  // namespace

RunRecorder::RunRecorder(const std::string& workspace, RunReport& report)
    : folder_(RunsFolder(workspace)), report_(report), start_(SteadySeconds()) {
  const auto now = std::chrono::system_clock::now();
  report.id = Format("{}-{}", Stamp(now, "%Y%m%d-%H%M%S"), RandomUuid().substr(0, 4));
  report.started_at = IsoTime(now);
  std::error_code reported_by_save;
  fs::create_directories(folder_, reported_by_save);
  lock_ = open(LockOf(folder_, report.id).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  flock(lock_, LOCK_EX);
}

RunRecorder::~RunRecorder() {
  std::error_code ignored;
  fs::remove(LockOf(folder_, report_.id), ignored);
  if (lock_ >= 0) close(lock_);
  const std::vector<std::string> ids = Ids(folder_);
  for (size_t old = kKeptRuns; old < ids.size(); ++old) {
    fs::remove(RecordOf(folder_, ids[old]), ignored);
    fs::remove(LockOf(folder_, ids[old]), ignored);
  }
}

double RunRecorder::Seconds() const { return SteadySeconds() - start_; }

// Not through a Store, whose syncs would make every run wait for the disk.
void RunRecorder::Save() {
  report_.duration_seconds = Seconds();
  if (report_.status != RunStatus::kInProgress) report_.ended_at = IsoTime(std::chrono::system_clock::now());
  const std::string json = ReportAsJson(report_);
  const fs::path draft = folder_ / (report_.id + ".tmp");
  std::ofstream file(draft, std::ios::binary);
  file << json;
  file.close();
  std::error_code problem(file ? 0 : errno, std::generic_category());
  if (!problem) fs::rename(draft, RecordOf(folder_, report_.id), problem);
  if (problem) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    report_.warning =
        Format("This run could not be recorded in '{}': {}.", folder_.string(), problem.message());
  }
}

std::vector<RunReport> RecentRuns(const std::string& workspace, std::vector<std::string>& warnings) {
  const fs::path folder = RunsFolder(workspace);
  std::vector<RunReport> runs;
  RunGuarded([&] {
    for (const std::string& id : Ids(folder)) {
      try {
        runs.push_back(Load(folder, id));
      } catch (const Error& error) {
        warnings.push_back(error->message.AsString());
      }
    }
  });
  return runs;
}

RunReport FindRun(const std::string& workspace, const std::string& id) {
  const fs::path folder = RunsFolder(workspace);
  std::vector<std::string> ids = Ids(folder);
  if (id != "last") std::erase_if(ids, [&](const std::string& each) { return !each.starts_with(id); });
  if (ids.empty() || (ids.size() > 1 && id != "last")) {
    throw UsageError(Format("{} run in '{}' matches '{}'. `pqflow runs` lists them.",
                            ids.empty() ? "No" : "More than one", workspace, id));
  }
  RunReport report;
  RunGuarded([&] { report = Load(folder, ids[0]); });
  return report;
}

}  // namespace pqflow
