// dataflow/check_report.cc: the results of check.h, for a person and as JSON.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "dataflow/check.h"
#include "dataflow/display.h"
#include "dataflow/indented_json.h"
#include "value/format.h"

namespace pqflow {
namespace {

constexpr size_t kShownSubjects = 3;
constexpr size_t kShownCauses = 10;

std::string Labelled(std::string_view label, std::string_view text) {
  if (text.empty()) return {};
  return Format("  {:<13}{}\n", label, absl::StrReplaceAll(text, {{"\n", "\n               "}}));
}

std::string Cause(const Obstacle& obstacle) {
  return Shorten(Printable(Format("{}: {}", obstacle.kind, obstacle.subject)), 60);
}

std::string Causes(const CheckReport& report) {
  std::vector<std::string> causes;
  for (const Obstacle& obstacle : report.obstacles) {
    if (causes.size() < kShownSubjects) causes.push_back(Cause(obstacle));
  }
  const size_t more = report.obstacles.size() - causes.size();
  return CommaSeparated(causes) + (more > 0 ? Format(", and {} more", more) : "");
}

// The causes that stop several definitions, the commonest first.
std::string CommonCauses(const std::vector<CheckReport>& reports) {
  std::map<std::string, size_t> counts;
  for (const CheckReport& report : reports) {
    for (const Obstacle& obstacle : report.obstacles) ++counts[Cause(obstacle)];
  }
  std::vector<std::pair<std::string, size_t>> causes(counts.begin(), counts.end());
  std::erase_if(causes, [](const auto& cause) { return cause.second < 2; });
  std::stable_sort(causes.begin(), causes.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  causes.resize(std::min(causes.size(), kShownCauses));
  std::string text = causes.empty() ? "" : "\nIn the way of several:\n";
  for (const auto& [cause, count] : causes) text += Format("{:>5}  {}\n", count, cause);
  return text;
}

}  // namespace

size_t CountReady(const std::vector<CheckReport>& reports) {
  return std::count_if(reports.begin(), reports.end(),
                       [](const CheckReport& report) { return report.obstacles.empty(); });
}

std::string CheckAsText(const CheckReport& report) {
  std::string text =
      Format("{}: {}\n", report.name,
             report.obstacles.empty()
                 ? "nothing found that would stop a run"
                 : Counted(static_cast<int64_t>(report.obstacles.size()), "problem") + " would stop a run");
  for (const Obstacle& obstacle : report.obstacles) {
    text += '\n' + Labelled(obstacle.kind, obstacle.message) +
            Labelled("in", CommaSeparated(obstacle.queries)) + Labelled("hint", obstacle.hint);
  }
  if (!report.notes.empty()) text += '\n';
  for (const std::string& note : report.notes) text += Labelled("note", note);
  return PrintableLines(text);
}

std::string ChecksAsTable(const std::vector<CheckReport>& reports, const std::string& folder) {
  using Row = std::array<std::string, 5>;
  std::vector<Row> rows = {{"Definition", "Container", "Queries", "Ready", "In the way"}};
  for (const CheckReport& report : reports) {
    rows.push_back({Printable(report.path.substr(report.path.find_first_not_of('/', folder.size()))),
                    report.container, report.queries > 0 ? std::to_string(report.queries) : "",
                    report.obstacles.empty() ? "yes" : "no", Causes(report)});
  }
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], DisplayWidth(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      text += row[i] + std::string(widths[i] - DisplayWidth(row[i]) + 2, ' ');
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  const size_t ready = CountReady(reports);
  return text + CommonCauses(reports) +
         Format("\nReady to run: {} of {} ({}%).{}\n", ready,
                Counted(static_cast<int64_t>(reports.size()), "definition"),
                100 * ready / std::max<size_t>(reports.size(), 1),
                ready < reports.size() ? " For the details, run `pqflow check` on one of them." : "");
}

std::string ChecksAsJson(const std::vector<CheckReport>& reports) {
  using Json = nlohmann::ordered_json;
  Json definitions = Json::array();
  for (const CheckReport& report : reports) {
    Json problems = Json::array();
    for (const Obstacle& obstacle : report.obstacles) {
      problems.push_back({{"kind", obstacle.kind},
                          {"subject", obstacle.subject},
                          {"message", obstacle.message},
                          {"hint", obstacle.hint},
                          {"queries", obstacle.queries}});
    }
    definitions.push_back({{"path", report.path},
                           {"name", report.name},
                           {"container", report.container},
                           {"queries", report.queries},
                           {"ready", report.obstacles.empty()},
                           {"problems", std::move(problems)},
                           {"notes", report.notes}});
  }
  const Json all = {
      {"checked", reports.size()}, {"ready", CountReady(reports)}, {"definitions", std::move(definitions)}};
  return IndentedJson(all);
}

}  // namespace pqflow
