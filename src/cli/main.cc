// cli/main.cc: the pqflow program: passes a command to the dataflow layer, and prints what comes back.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/browser.h"
#include "cli/command_line.h"
#include "cli/progress_bar.h"
#include "dataflow/check.h"
#include "dataflow/display.h"
#include "dataflow/explain.h"
#include "dataflow/settings_file.h"
#include "server/api.h"

namespace pqflow {
namespace {

enum ExitStatus : uint8_t { kDone, kFailed, kWrongUsage };

constexpr unsigned kSecondsToCleanUp = 5;

std::atomic<bool> cancelled{false};

// The run removes its uncommitted files. If it is stuck, the alarm ends it, which leaves the table whole too.
void Cancel(int /*signal*/) {
  if (!cancelled.exchange(true)) alarm(kSecondsToCleanUp);
}

void Write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void Complain(std::string_view text) { std::fputs((PrintableLines(text) + '\n').c_str(), stderr); }

Definition ReadDefinition(const Command& command) {
  if (command.expression) return DefinitionFromText(*command.expression);
  if (command.path != "-") return LoadDefinition(command.path);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (text.size() <= kMaxDefinitionBytes && std::feof(stdin) == 0 && std::ferror(stdin) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
  }
  return DefinitionFromText(text);
}

ExitStatus Evaluate(Session& session, const Command& command) {
  for (const CountedLoss& loss : Print(session, {command.format, isatty(STDOUT_FILENO) != 0, Write})) {
    Complain(Format("warning: {} of {}. The first:\n{}", Counted(loss.count, "case"), loss.rule, loss.first));
  }
  return kDone;
}

ExitStatus Refresh(Session& session, const Command& command) {
  std::signal(SIGINT, Cancel);
  std::signal(SIGTERM, Cancel);
  for (const std::string& note : session.definition().left_out) Complain("note: " + note);
  RunRequest request = command.run;
  std::optional<ProgressBar> bar;
  if (isatty(STDERR_FILENO) != 0) request.on_query = std::ref(bar.emplace().queries);
  const RunReport report = RunDataflow(session, request);
  bar.reset();

  if (!report.warning.empty()) Complain("warning: " + report.warning);
  if (!report.error.empty()) Complain(report.error);
  for (const QueryReport& query : report.queries) {
    if (!query.error.empty()) Complain(query.error);
  }
  Write(command.json ? ReportAsJson(report) : ReportAsText(report));
  return report.status == RunStatus::kCompleted ? kDone : kFailed;
}

ExitStatus Check(const Command& command) {
  const std::optional<std::vector<std::string>> paths = DefinitionsBelow(command.path);
  std::vector<CheckReport> reports;
  if (paths) {
    for (const std::string& path : *paths)
      reports.push_back(CheckPath(path, command.options, /*one_of_many=*/true));
  } else if (command.expression || command.path == "-") {
    reports.push_back(CheckDefinition(ReadDefinition(command), command.options));
  } else {
    reports.push_back(CheckPath(command.path, command.options));
  }
  Write(command.json ? ChecksAsJson(reports)
        : paths      ? ChecksAsTable(reports, command.path)
                     : CheckAsText(reports[0]));
  return CountReady(reports) == reports.size() ? kDone : kFailed;
}

ExitStatus ShowRuns(const Command& command) {
  std::vector<std::string> warnings;
  const Options options = WithSettingsFile({"."}, command.options);
  Write(DescribeRuns(options.workspace, command.history, command.json, warnings));
  for (const std::string& warning : warnings) Complain("warning: " + warning);
  return kDone;
}

ExitStatus Combine(const Command& command) {
  const std::string path = CombinedDataflowPath(command.combine);
  const FolderSurvey survey = SurveyFolder(command.combine.survey, command.options);
  if (!survey.problems.empty()) {
    Complain(ProblemsAsText(survey));
    if (command.json) Write(SurveyAsJson(survey, ""));
    return kFailed;
  }
  SaveCombinedDataflow(survey, path);
  Write(command.json ? SurveyAsJson(survey, path) : SurveyAsText(survey, path));
  return kDone;
}

ExitStatus ServeEditor(const Command& command) {
  if (command.path == "-") throw UsageError("pqflow serve needs a file or a folder, and not standard input.");
  std::signal(SIGINT, Cancel);
  std::signal(SIGTERM, Cancel);
  server::EditorSettings settings{command.path, command.options, command.run, [&](const RunReport& report) {
                                    if (command.json) Write(ReportAsJson(report));
                                  }};
  settings.options.on_stuck = nullptr;  // The page may hold edits that are not saved.
  const auto announce = [&](const std::string& address) {
    Write(address + '\n');
    const bool opened = command.no_open || OpenInBrowser(address);
    Complain(Format("{}Press Ctrl-C to stop.",
                    opened ? "" : "No browser could be started, so open that address yourself. "));
  };
  server::Serve(command.port, server::EditorApi(std::move(settings)), announce, cancelled);
  return kDone;
}

// `session` belongs to the caller, which need not wait for it to be freed.
ExitStatus Execute(Command command, std::optional<Session>& session) {
  command.options.cancelled = &cancelled;
  command.options.on_stuck = [](const std::string& message) {
    Complain(message);
    std::_Exit(kFailed);
  };
  try {
    if (command.verb == Verb::kCheck) return Check(command);
    if (command.verb == Verb::kTrust) {
      Write(TrustSettingsFile(command.path));
      return kDone;
    }
    if (command.verb == Verb::kCombine) return Combine(command);
    if (command.verb == Verb::kServe) return ServeEditor(command);
    if (command.verb == Verb::kRuns) return ShowRuns(command);
    if (command.verb == Verb::kTable) {
      Write(RunTableCommand(command.table, command.options));
      return kDone;
    }
    session.emplace(ReadDefinition(command), command.options);
    if (command.verb == Verb::kRun) return Refresh(*session, command);
    if (command.verb == Verb::kEval) return Evaluate(*session, command);
    Write(Explain(*session, command.analyze));
    return kDone;
  } catch (const Failure& failure) {
    // Programs read `--format m`, and take all that follows the reason as the message.
    const bool terse = failure.plain && command.verb == Verb::kEval && command.format == PrintFormat::kM;
    Complain(terse ? Format("{}: {}", failure.reason, failure.message) : failure.what());
    if (command.verb == Verb::kRun) {
      const RunReport report = RecordFailedStart(command.path, command.options, failure);
      if (command.json) Write(ReportAsJson(report));
    }
    return kFailed;
  }
}

ExitStatus Main(int count, const char* const* arguments, std::optional<Session>& session) {
  try {
    const std::optional<Command> command = ParseCommandLine(count, arguments);
    return command ? Execute(*command, session) : kDone;
  } catch (const UsageError& problem) {
    Complain(Format("pqflow: {}", problem.what()));
    return kWrongUsage;
  } catch (const std::exception& problem) {
    Complain(Format("pqflow: {}", problem.what()));
    return kFailed;
  }
}

}  // namespace
}  // namespace pqflow

int main(int count, char** arguments) {
  std::optional<pqflow::Session> session;
  const int status = pqflow::Main(count, arguments, session);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return status;
#else
  // Freeing a large run's values one by one only keeps the user waiting.
  std::fflush(stdout);
  std::_Exit(status);
#endif
}
