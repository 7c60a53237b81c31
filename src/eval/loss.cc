#include "eval/loss.h"

#include <array>

namespace pqflow {
namespace {

struct RuleText {
  std::string_view name;
  std::string_view when_accepted;
};

constexpr std::array<RuleText, 29> kRules = {{
    {"wrong-culture", "take such values as this culture reads them and count them"},
    {"unmatched-file", "write null for what does not match and count it"},
    {"dropped-data", "write the rest and count such rows"},
    {"wrong-encoding", "write the garbled text and count it"},
    {"error-cells", "write null for such cells and count them"},
    {"formula-text", "write such text as it is and count it"},
    {"empty-source", "empty the destination"},
    {"caught-errors"},
    {"replaced-errors"},
    {"removed-errors"},
    {"rejected-rows"},
    {"empty-rows"},
    {"short-rows"},
    {"empty-files"},
    {"missing-columns"},
    {"unexpanded-columns"},
    {"long-rows"},
    {"repeated-headers"},
    {"differing-headers"},
    {"encoding-marks"},
    {"rounded-numbers"},
    {"lost-zeros"},
    {"uncalculated-formulas"},
    {"differing-sheets"},
    {"unread-files"},
    {"extension-case"},
    {"duplicate-files"},
    {"reloaded-files"},
    {"emptied-destination"},
}};

const RuleText& TextOf(LossRule rule) { return kRules[static_cast<size_t>(rule)]; }

std::string FileLines(const std::vector<Loss>& files) {
  constexpr size_t kMostFiles = 1000;
  std::string lines;
  for (size_t index = 0; files.size() > 1 && index < std::min(files.size(), kMostFiles); ++index) {
    const Error& first = files[index].first;
    lines += Format("\n  {:<7}{}", index == 0 ? "files" : "", first->file);
    if (first->line > 0) lines += Format(", line {}", first->line);
    if (files[index].count > 1) lines += Format(" and {} more", files[index].count - 1);
  }
  if (files.size() > kMostFiles) lines += Format("\n  {:<7}and {} more files", "", files.size() - kMostFiles);
  return lines;
}

Error Worded(const LossSummary& loss) {
  const RuleText& rule = TextOf(loss.rule);
  const std::string& hint = loss.first->hint;
  Error error = loss.first.WithHint(
      Format("{}{}To {}, pass --accept {}.", hint, hint.empty() ? "" : "\n", rule.when_accepted, rule.name));
  error.Edit().more = FileLines(loss.files);
  return error;
}

}  // namespace

std::vector<std::string_view> LossRuleNames() {
  std::vector<std::string_view> names;
  for (const RuleText& rule : kRules) {
    if (!rule.when_accepted.empty()) names.push_back(rule.name);
  }
  return names;
}

std::optional<LossRule> FindLossRule(std::string_view name) {
  for (size_t index = 0; CanStop(static_cast<LossRule>(index)); ++index) {
    if (kRules[index].name == name) return static_cast<LossRule>(index);
  }
  return std::nullopt;
}

std::string_view LossRuleName(LossRule rule) { return TextOf(rule).name; }

void AddLoss(std::vector<Loss>& losses, const Loss& loss) {
  if (!losses.empty() && losses.back().rule == loss.rule && losses.back().first->file == loss.first->file) {
    losses.back().count += loss.count;
  } else {
    losses.push_back(loss);
  }
}

Fault StopFor(const std::vector<LossSummary>& losses) {
  Error error = Worded(losses.front());
  for (size_t index = 1; index < losses.size(); ++index)
    error.Edit().more += '\n' + Worded(losses[index]).Describe();
  return {error};
}

}  // namespace pqflow
