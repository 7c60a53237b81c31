#include "cli/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "dataflow/display.h"
#include "value/format.h"

namespace pqflow {
namespace {

constexpr std::chrono::milliseconds kFirstFrame{400};
constexpr std::chrono::milliseconds kFrame{100};
constexpr int64_t kBarCells = 12;
constexpr size_t kNameCells = 16;

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

std::string Rounded(double count) {
  if (count >= 1e6) return Format("{:.1f}M", count / 1e6);
  return count >= 1e4 ? Format("{:.0f}k", count / 1e3) : Format("{:.0f}", count);
}

std::string Clock(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  return Format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

ProgressBar::ProgressBar() : thread_([this] { Animate(); }) {}

ProgressBar::~ProgressBar() {
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void ProgressBar::Animate() {
  std::unique_lock lock(mutex_);
  bool drawn = false;
  while (!wake_.wait_for(lock, drawn ? kFrame : kFirstFrame, [this] { return finished_; })) {
    fmt::print(stderr, "\r{}\x1B[K", Shorten(Line(), TerminalWidth() - 1));
    drawn = true;
  }
  if (drawn) fmt::print(stderr, "\r\x1B[K");
}

std::string ProgressBar::Line() const {
  const std::vector<QueryProgress> running = queries.Now();
  if (running.empty()) return {};
  const QueryProgress first = std::ranges::max(running, {}, &QueryProgress::seconds);
  std::string line = Shorten(Printable(first.name), kNameCells);
  if (running.size() > 1) line += Format(" +{}", running.size() - 1);
  const double seconds = first.seconds;
  const int64_t done = first.pieces_done;
  const int64_t known = std::max(first.pieces_known, done);
  const auto rows = static_cast<double>(first.rows);

  if (done == 0 && rows == 0) return Format("{}  working, {} so far", line, Clock(seconds));

  if (known > 1) {
    line +=
        Format(" [{:{}}] {}/{} files", std::string(kBarCells * done / known, '#'), kBarCells, done, known);
  }
  line += Format("  {} rows  {}/s  ", Rounded(rows), Rounded(rows / seconds));
  if (done == 0 || done == known) return line + Clock(seconds) + " so far";
  return line + Clock(seconds * static_cast<double>(known - done) / static_cast<double>(done)) + " left";
}

}  // namespace pqflow
