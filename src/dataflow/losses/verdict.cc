#include "dataflow/losses/verdict.h"

#include <map>

#include "dataflow/losses/file_notes.h"
#include "eval/loss_report.h"
#include "table/scan.h"

namespace pqflow {
namespace {

// The plans below `output`, and for each whether a further column of it would reach the output.
std::map<const Plan*, bool> PlansBelow(const Plan& output) {
  std::map<const Plan*, bool> plans;
  for (std::vector<std::pair<const Plan*, bool>> open{{&output, true}}; !open.empty();) {
    const auto [plan, keeps] = open.back();
    open.pop_back();
    const auto [entry, is_new] = plans.try_emplace(plan, keeps);
    if (!is_new && (entry->second || !keeps)) continue;
    entry->second = keeps;
    for (size_t input = 0; input < plan->inputs().size(); ++input)
      open.emplace_back(plan->inputs()[input].get(), keeps && input < plan->first_chosen_input);
  }
  return plans;
}

// The folder's listing that `plan` only filters or adds to; or null.
const Plan* ListingUnder(const Plan* plan) {
  while (!plan->listed && plan->flow == RowFlow::kKeeps) plan = plan->inputs()[0].get();
  return plan->listed ? plan : nullptr;
}

void RecordEmptying(const Plan& output, const std::map<const Plan*, bool>& plans) {
  std::vector<const Plan*> candidates{&output};
  for (const auto& [plan, keeps] : plans) {
    if (plan->flow == RowFlow::kKeeps) continue;
    for (const PlanRef& input : plan->inputs()) candidates.push_back(input.get());
  }
  for (const Plan* files : candidates) {
    const Plan* listing = ListingUnder(files);
    if (listing == nullptr || ReadSerially(*files, {files->NoColumns(), 1})()) continue;
    const SiteScope at(listing->site());
    const Error error("DataSource.Error",
                      listing->listed.value().empty()
                          ? "The folder has no files, so the destination's rows would be replaced by none."
                          : "No file in the folder passes the filters, so the destination's rows would be "
                            "replaced by none.");
    Error named = error.WithHint("Check the folder's path and the filters on its files.");
    named.Edit().value = listing->label();
    return output.context().losses->Record({LossRule::kEmptySource, named});
  }
  output.context().losses->Record(
      {LossRule::kEmptiedDestination,
       Error("DataSource.Error", "The query has no rows, so the destination's were replaced by none.")});
}

}  // namespace

void RecordFindings(const Plan& output, const Findings& findings) {
  LossReport& report = *output.context().losses;
  for (const std::string& name : output.names().all()) {
    Error cause = report.garbled.empty() ? Error() : report.garbled.Find(name, {});
    if (!cause) continue;
    cause.Edit().column = name;
    report.Record({LossRule::kWrongEncoding, cause}, {.in_order = true});
  }
  for (const Loss& loss : findings.losses) report.Record(loss, {.in_order = true});
}

std::vector<LossSummary> Conclude(const Plan& output, const WriteRequest& request, const Findings& findings,
                                  bool empties) {
  if (request.holds_rejects) {
    for (const Loss& loss : findings.losses) {
      if (loss.rule == LossRule::kFormulaText && !output.context().losses->Accepts(loss))
        throw StopFor({{loss}});
    }
    return {};
  }
  RecordFindings(output, findings);
  RecordOddFiles(output.context());
  const std::map<const Plan*, bool> plans = PlansBelow(output);
  if (empties && request.method == UpdateMethod::kReplace) RecordEmptying(output, plans);
  LossReport::Verdict verdict = output.context().losses->Judge([&](const LossOccasion& occasion) {
    // A plan that is not below the output is one file's, or gave a list.
    const auto found = plans.find(static_cast<const Plan*>(occasion.plan_of_extra_column));
    return found != plans.end() ? found->second : occasion.all_columns;
  });
  // --new-files-only leaves files unread on purpose, and the report counts those itself.
  if (!request.loaded_files.empty())
    std::erase_if(verdict.counted, [](const Loss& loss) { return loss.rule == LossRule::kUnreadFiles; });
  if (!verdict.stopping.empty()) throw StopFor(verdict.stopping);
  if (request.write_rejects) request.write_rejects(output, findings.rejected);
  return std::move(verdict.counted);
}

}  // namespace pqflow
