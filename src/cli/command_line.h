// cli/command_line.h: the words that the user typed, as a command.
#pragma once

#include <optional>
#include <string>

#include "dataflow/combine/combine.h"
#include "dataflow/options.h"
#include "dataflow/print.h"
#include "dataflow/run.h"
#include "dataflow/runs/history_view.h"
#include "dataflow/table_commands.h"

namespace pqflow {

enum class Verb : uint8_t { kRun, kEval, kExplain, kCheck, kTrust, kRuns, kTable, kCombine, kServe };

struct Command {
  Verb verb = Verb::kRun;
  std::string path;  // "-" is standard input.
  std::optional<std::string> expression;
  Options options;
  bool analyze = false;
  RunRequest run;
  HistoryRequest history;
  TableCommand table;
  CombineRequest combine;
  PrintFormat format = PrintFormat::kTable;
  bool json = false;
  int port = 0;
  bool no_open = false;
};

// Nothing if it only had to print help or the version. Throws a UsageError.
std::optional<Command> ParseCommandLine(int count, const char* const* arguments);

}  // namespace pqflow
