#include "dataflow/memory_size.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "dataflow/failure.h"
#include "value/format.h"

namespace pqflow {
namespace {

constexpr double kLeastBytes = 64 << 20;
constexpr double kMostBytes = 0x1p60;

// The lowest limit that `file` gives for a control group or a group above it.
size_t GroupLimit(const std::filesystem::path& root, std::filesystem::path group, const char* file) {
  size_t lowest = SIZE_MAX;
  for (;; group = group.parent_path()) {
    if (size_t limit = 0; std::ifstream(root / group / file) >> limit) lowest = std::min(lowest, limit);
    if (group.empty()) return lowest;
  }
}

size_t MemoryCeiling() {
  auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find('/') + 1);
    if (line.starts_with("0::/")) {
      bytes = std::min(bytes, GroupLimit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.contains(":memory:/")) {
      bytes = std::min(bytes, GroupLimit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  // Linux does not enforce `ulimit -m`.
  if (rlimit limit{}; getrlimit(RLIMIT_RSS, &limit) == 0) bytes = std::min<size_t>(bytes, limit.rlim_cur);
  return bytes;
}

size_t FreeOnMachine() {
  std::ifstream facts("/proc/meminfo");
  if (!facts) return SIZE_MAX;
  size_t bytes = 0;
  std::string name;
  for (size_t kilobytes = 0; facts >> name >> kilobytes; std::getline(facts, name)) {
    if (name == "MemAvailable:" || name == "SwapFree:") bytes += kilobytes << 10;
  }
  return bytes;
}

}  // namespace

size_t ParseMemorySize(const std::string& text) {
  const std::string upper = absl::AsciiStrToUpper(text);
  const size_t unit_at = std::min(upper.find_first_of("KMGT"), upper.size());
  const std::string unit = upper.substr(unit_at);
  double bytes = 0;
  if (!unit.empty() && (unit.size() == 1 || unit.substr(1) == "B" || unit.substr(1) == "IB") &&
      absl::SimpleAtod(upper.substr(0, unit_at), &bytes)) {
    bytes *= std::pow(1024, std::string_view(" KMGT").find(unit[0]));
  }
  if (bytes >= kLeastBytes && bytes <= kMostBytes) return static_cast<size_t>(bytes);
  throw UsageError(
      Format("--memory takes a size of at least 64MB, such as 512MB or 4GB, and not '{}'.", text));
}

size_t DefaultMemorySize() {
  constexpr double kLeastSpare = 256 << 20;  // For what the budget does not count.
  const auto ceiling = static_cast<double>(MemoryCeiling());
  return static_cast<size_t>(std::max(ceiling - std::max(ceiling / 5, kLeastSpare), kLeastBytes));
}

MemoryGauge::Level MemoryGauge::Read() {
  // Below this, stopping would give the machine too little back.
  constexpr size_t kLeastToBlame = size_t{128} << 20;
  size_t mapped = 0, resident = 0, of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  used_ = (resident - of_files) * sysconf(_SC_PAGESIZE);
  if (used_ < kLeastToBlame) return Level::kEnough;
  if (ceiling_ == 0) ceiling_ = MemoryCeiling();
  const size_t left = std::min(ceiling_ - std::min(used_, ceiling_), FreeOnMachine());
  const size_t margin = std::min(ceiling_ / 10, size_t{512} << 20);
  return left > margin ? Level::kEnough : left > margin / 2 ? Level::kLow : Level::kNearlyGone;
}

}  // namespace pqflow
