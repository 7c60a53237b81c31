// dataflow/memory_size.h: how much memory a run may use, and how much is left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace pqflow {

// "512MB" or "1.5 GB", in powers of 1,024. Throws a UsageError for other text, or for less than 64 MB.
size_t ParseMemorySize(const std::string& text);
// Four fifths of the machine's memory, or of the container's limit if that is lower.
size_t DefaultMemorySize();

inline constexpr const char* kOutOfMemoryReason = "pqflow.OutOfMemory";
inline constexpr const char* kOutOfMemoryHint =
    "Lower --memory, so that sorts, groups and joins go to disk sooner. Lists, Table.Pivot and cells that "
    "hold "
    "tables stay in memory: filter the rows before those.";

// Tells when the system would soon kill this process.
class MemoryGauge {
 public:
  enum class Level : uint8_t { kEnough, kLow, kNearlyGone };

  Level Read();
  size_t used() const { return used_; }

 private:
  size_t used_ = 0;
  size_t ceiling_ = 0;  // Zero until it is needed.
};

}  // namespace pqflow
