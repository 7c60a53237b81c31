#include "commands.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "dataflow/check.h"
#include "dataflow/explain.h"
#include "dataflow/running_queries.h"
#include "dataflow/runs/history.h"
#include "dataflow/settings_file.h"
#include "values.h"

namespace pqflow::python {
namespace {

using Words = std::vector<std::string>;

// One call from Python, whose arguments outlive it.
class Call {
 public:
  Call(const Words& words, nb::handle onelake, nb::handle on_progress = nb::none())
      : command(ParseWords(words)), on_progress_(on_progress) {
    command.options.cancelled = &cancelled_;
    command.run.on_query = std::ref(running_);
    UseOneLake(onelake, command.options);
  }

  void Run(const std::function<void()>& work) {
    RunInterruptibly(cancelled_, work, [this] {
      if (!on_progress_.is_none()) on_progress_(Running());
    });
  }

  Command command;

 private:
  nb::list Running() {
    nb::list queries;
    for (const QueryProgress& query : running_.Now())
      queries.append(nb::make_tuple(ToStr(query.name), query.pieces_done, query.pieces_known, query.rows));
    return queries;
  }

  nb::handle on_progress_;
  std::atomic<bool> cancelled_ = false;
  RunningQueries running_;
};

nb::list ToStrs(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(ToStr(text));
  return list;
}

nb::tuple Evaluate(const Words& words, const std::optional<std::string>& text, const nb::dict& inputs,
                   nb::handle onelake, nb::handle on_progress) {
  Call call(words, onelake, on_progress);
  Command& command = call.command;
  if (!inputs.empty()) command.options.inputs = ToInputs(inputs);
  Extraction result;
  call.Run([&] {
    // The inputs go with the session, since their owners may want the GIL to release them.
    Session session(text ? DefinitionFromText(*text) : LoadDefinition(command.path),
                    std::move(command.options));
    result = Extract(session, command.run.on_query);
  });
  nb::list losses;
  for (const CountedLoss& loss : result.accepted_losses)
    losses.append(nb::make_tuple(loss.rule, loss.count, ToStr(loss.first)));
  return nb::make_tuple(ToPython(result.value), losses);
}

nb::tuple Check(const Words& words, nb::handle onelake) {
  Call call(words, onelake);
  const Command& command = call.command;
  std::vector<CheckReport> reports;
  std::optional<std::vector<std::string>> below;
  call.Run([&] {
    below = DefinitionsBelow(command.path);
    for (const std::string& path : below.value_or(Words{command.path}))
      reports.push_back(CheckPath(path, command.options, /*one_of_many=*/below.has_value()));
  });
  return nb::make_tuple(ToStr(ChecksAsJson(reports)),
                        ToStr(below ? ChecksAsTable(reports, command.path) : CheckAsText(reports[0])));
}

nb::str ExplainPlan(const Words& words, nb::handle onelake) {
  Call call(words, onelake);
  std::string plan;
  call.Run([&] {
    Session session(LoadDefinition(call.command.path), call.command.options);
    plan = Explain(session, call.command.analyze);
  });
  return ToStr(plan);
}

// The JSON and the text of each run, or of the summary.
nb::tuple Runs(const Words& words) {
  Call call(words, nb::none());
  const HistoryRequest& request = call.command.history;
  std::vector<std::string> records, texts, warnings;
  call.Run([&] {
    const std::string workspace = WithSettingsFile({"."}, call.command.options).workspace;
    if (request.summary) return records.push_back(DescribeRuns(workspace, request, /*json=*/true, warnings));
    for (const RunReport& run :
         request.id ? std::vector{FindRun(workspace, *request.id)} : RecentRuns(workspace, warnings)) {
      records.push_back(ReportAsJson(run));
      texts.push_back(request.id ? ReportInDetail(run) : ReportAsText(run));
    }
  });
  return nb::make_tuple(ToStrs(records), ToStrs(texts), ToStrs(warnings));
}

}  // namespace

nb::tuple Refresh(const Words& words, nb::handle onelake, nb::handle on_progress, Cluster* cluster) {
  Call call(words, onelake, on_progress);
  Command& command = call.command;
  command.run.cluster = cluster;
  RunReport report;
  std::vector<std::string> warnings;
  call.Run([&] { report = RunPath(command.path, command.options, command.run, warnings); });
  return nb::make_tuple(ToStr(ReportAsJson(report)), ToStr(ReportAsText(report)), ToStrs(warnings));
}

void BindCommands(nb::module_& module) {
  const auto or_none = nb::arg().none();
  module.def(
      "run",
      [](const Words& words, nb::handle onelake, nb::handle on_progress) {
        return Refresh(words, onelake, on_progress, /*cluster=*/nullptr);
      },
      nb::arg(), or_none, or_none);
  module.def("evaluate", Evaluate, nb::arg(), or_none, nb::arg(), or_none, or_none);
  module.def("check", Check, nb::arg(), or_none);
  module.def("explain", ExplainPlan, nb::arg(), or_none);
  module.def("runs", Runs);
}

}  // namespace pqflow::python
