// eval/loss.h: data that an output would lose, and the rules that say what becomes of that.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "value/error.h"

namespace pqflow {

enum class LossRule : uint8_t {
  // These stop a write unless they are accepted.
  kWrongCulture,
  kUnmatchedFile,
  kDroppedData,
  kWrongEncoding,
  kErrorCells,
  kFormulaText,
  kEmptySource,
  // These are only counted.
  kCaughtErrors,
  kReplacedErrors,
  kRemovedErrors,
  kRejectedRows,
  kEmptyRows,
  kShortRows,
  kEmptyFiles,
  kMissingColumns,
  kUnexpandedColumns,
  kLongRows,
  kRepeatedHeaders,
  kDifferingHeaders,
  kEncodingMarks,
  kRoundedNumbers,
  kLostZeros,
  kUncalculatedFormulas,
  kDifferingSheets,
  kUnreadFiles,
  kExtensionCase,
  kDuplicateFiles,
  kReloadedFiles,
  kEmptiedDestination,
};

inline bool CanStop(LossRule rule) { return rule <= LossRule::kEmptySource; }
// Those that can stop, as `--accept` spells them.
std::vector<std::string_view> LossRuleNames();
std::optional<LossRule> FindLossRule(std::string_view name);
std::string_view LossRuleName(LossRule rule);

struct Loss {
  LossRule rule = LossRule::kErrorCells;
  Error first;  // Says what and where.
  int64_t count = 1;
};

// Adds its count to the last entry if that is of the same rule and file, and otherwise appends it.
void AddLoss(std::vector<Loss>& losses, const Loss& loss);

// All of one rule's cases.
struct LossSummary : Loss {
  std::vector<Loss> files;  // An entry for each file that is known, in order.
};

// The end of a write, which names every file.
Fault StopFor(const std::vector<LossSummary>& losses);

}  // namespace pqflow
