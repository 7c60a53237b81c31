#include "cli/command_line.h"

#include <absl/strings/numbers.h>
#include <CLI/CLI.hpp>

#include "dataflow/display.h"
#include "dataflow/local_host.h"
#include "dataflow/memory_size.h"
#include "storage/network/reach.h"

namespace pqflow {
namespace {

constexpr const char* kRunExamples = R"(Examples:
  pqflow run Sales.Dataflow --map 'D:\exports=data'
  pqflow run Sales.Dataflow --map 'https://acme.dfs.core.windows.net/raw/=data' --json
  pqflow run orders.pq --param Year=2026 --to lake/orders --append)";

constexpr const char* kEvalExamples = R"(Examples:
  pqflow eval -e 'List.Sum({1..100})'
  pqflow eval Sales.Dataflow --query Orders --format csv > orders.csv
  echo 'Number.From("1,5")' | pqflow eval - --culture de-DE)";

constexpr const char* kExplainExamples = R"(Examples:
  pqflow explain Sales.Dataflow --map 'D:\exports=data'
  pqflow explain orders.pq --query Orders --partitioned off)";

constexpr const char* kCheckExamples = R"(Examples:
  pqflow check Sales.Dataflow --map 'D:\exports=data'
  pqflow check reports/ --json)";

constexpr const char* kServeExamples = R"(Examples:
  pqflow serve Sales.Dataflow --map 'D:\exports=data'
  pqflow serve --port 8400 --no-open)";

constexpr const char* kExamples = R"(Examples:
  pqflow run Sales.Dataflow --map 'D:\exports=data'
  pqflow eval -e 'List.Sum({1..100})'
  pqflow explain orders.pq
  pqflow serve Sales.Dataflow

`pqflow run --help` lists a command's options.
Exit status: 0 done, 1 the query or run failed, 2 wrong usage.)";

using Setter = std::function<void(const std::string&)>;

CLI::Option* AddOption(CLI::App& app, const char* name, const char* value, const std::string& help,
                       const Setter& set) {
  return app.add_option(name, help)->each(set)->type_name(value);
}

void AddRepeatable(CLI::App& app, const char* name, const char* value, const std::string& help,
                   const Setter& set) {
  AddOption(app, name, value, help + " May be repeated.", set)->take_all();
}

// The position of `word` among the choices.
size_t Choose(std::string_view option, const std::string& word, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found != choices.end()) return found - choices.begin();
  throw UsageError(Format("{} takes one of {}, and not '{}'.", option, CommaSeparated(choices), word));
}

void AddSwitch(CLI::App& app, const char* name, const std::string& help, std::optional<bool>& setting) {
  AddOption(app, name, "on|off", help + " Results do not depend on it.",
            [name, &setting](const std::string& word) { setting = Choose(name, word, {"on", "off"}) == 0; });
}

const std::string& NotEmpty(std::string_view option, const std::string& path) {
  if (path.empty()) throw UsageError(Format("{} needs a path, and was given empty text.", option));
  return path;
}

void AddSourceOptions(CLI::App& app, Options& options) {
  AddRepeatable(app, "--map", "FROM=TO",
                "Read a Windows path, UNC share or URL prefix from a folder or a storage address.",
                [&](const std::string& text) { options.maps.push_back(ParsePathMap(text)); });
  AddRepeatable(app, "--allow-host", "HOST", "Let the definition reach HOST, HOST:PORT or *.DOMAIN.",
                [&](const std::string& host) {
                  if (!IsHostPattern(host))
                    throw UsageError("--allow-host takes HOST, HOST:PORT or *.DOMAIN.");
                  options.network.allowed_hosts.push_back(host);
                });
}

CLI::App& AddVerb(CLI::App& program, const char* name, const char* help, const char* examples,
                  Command& command) {
  CLI::App& app = *program.add_subcommand(name, help)->footer(examples);
  Options& options = command.options;
  AddOption(app, "PATH", "",
            "A .Dataflow folder, a .pq file, another container of M, or - for standard input.",
            [&](const std::string& path) { command.path = path; });
  AddOption(app, "-e,--expression", "M", "M text to use in place of PATH.",
            [&](const std::string& text) { command.expression = text; });
  AddOption(app, "--query", "NAME", "One query of the definition.",
            [&](const std::string& query) { options.query = query; });
  AddSourceOptions(app, options);
  AddRepeatable(app, "--param", "NAME=VALUE", "Set a parameter query.", [&](const std::string& text) {
    const size_t split = text.find('=');
    if (split == std::string::npos) throw UsageError("--param takes NAME=VALUE, as in --param Year=2026.");
    options.parameters.emplace_back(text.substr(0, split), text.substr(split + 1));
  });
  AddOption(app, "--workspace", "DIR",
            "The folder or storage address that stands for OneLake. Default: ./workspace.",
            [&](const std::string& path) {
              ChooseWorkspace(options, NotEmpty("--workspace", path));
              options.workspace_chosen = true;
            });
  AddOption(app, "--value-set", "NAME",
            "The value set of the variable libraries. Default: their default values.",
            [&](const std::string& set) { options.value_set = set; });
  AddRepeatable(app, "--variable-library", "DIR", "A variable library that is not beside the definition.",
                [&](const std::string& path) {
                  options.variable_libraries.push_back(NotEmpty("--variable-library", path));
                });
  AddOption(app, "--workbook", "PATH",
            "What Excel.CurrentWorkbook reads. Default: the workbook that holds the queries.",
            [&](const std::string& path) { options.workbook = NotEmpty("--workbook", path); });
  app.add_flag("--trust", options.trust, "Allow whatever pqflow.toml asks for, this once.");
  AddOption(app, "--culture", "NAME", "For conversions that name none. Default: the dataflow's, else en-US.",
            [&](const std::string& culture) { options.culture = culture; });
  AddOption(app, "--threads", "N", "Default: one per core.", [&](const std::string& text) {
    int threads = 0;
    if (!absl::SimpleAtoi(text, &threads) || threads < 1 || threads > kMaxThreads) {
      throw UsageError(Format("--threads takes a number from 1 to {}, and not '{}'.", kMaxThreads, text));
    }
    options.threads = threads;
  });
  AddOption(app, "--memory", "SIZE", "Such as 512MB. Default: four fifths of the machine's or container's.",
            [&](const std::string& text) { options.memory_bytes = ParseMemorySize(text); });
  AddOption(app, "--timeout", "SECONDS", "Stop after this long, and commit nothing more.",
            [&](const std::string& text) {
              double& seconds = options.timeout_seconds.emplace();
              if (!absl::SimpleAtod(text, &seconds) || !(seconds > 0 && seconds <= kMaxTimeoutSeconds))
                throw UsageError(Format("--timeout takes a number of seconds, and not '{}'.", text));
            });
  AddSwitch(app, "--partitioned", "Read files and other pieces in parallel.", options.partitioned);
  AddSwitch(app, "--modern", "Evaluate a column at a time.", options.modern);
  AddSwitch(app, "--fast-copy", "Move Parquet to a table without decoding it.", options.fast_copy);

  const std::vector<std::string_view> names = LossRuleNames();
  const std::vector<std::string> rules(names.begin(), names.end());
  AddRepeatable(app, "--accept", "RULE",
                Format("Count a loss of data instead of stopping: {}.", CommaSeparated(rules)),
                [&options, rules](const std::string& rule) {
                  options.accepted.push_back(FindLossRule(rules[Choose("--accept", rule, rules)]).value());
                });
  return app;
}

void AddRunOptions(CLI::App& run, Command& command) {
  AddOption(run, "--to", "PATH",
            "Write the one selected query to this Delta table, or .csv, .parquet, .json or .xlsx file.",
            [&](const std::string& path) { command.run.to = NotEmpty("--to", path); });
  AddOption(run, "--rejects", "PATH", "Write the rows that have error cells here, and commit the others.",
            [&](const std::string& path) { command.run.rejects = NotEmpty("--rejects", path); });
  run.add_flag("--append", command.run.append, "Add the rows to the table, whatever the update method.");
  run.add_flag("--new-files-only", command.run.new_files_only,
               "Append only the files that the table has not loaded.");
  AddRepeatable(run, "--partition-by", "COLUMN", "Keep the Delta table in a folder per value of this column.",
                [&](const std::string& column) { command.options.partition_by.push_back(column); });
  run.add_flag("--json", command.json, "Print the report as JSON.");
}

void AddServeVerb(CLI::App& program, Command& command) {
  CLI::App& app =
      AddVerb(program, "serve", "Edit and run a dataflow in the browser.", kServeExamples, command);
  app.remove_option(app.get_option("--expression"));
  app.get_option("PATH")->description(
      "A dataflow, a folder that holds some, or a folder for a new one. Default: this one.");
  AddRunOptions(app, command);
  AddOption(
      app, "--port", "N", "On 127.0.0.1. Default: 0, which picks a free one.", [&](const std::string& text) {
        if (!absl::SimpleAtoi(text, &command.port) || command.port < 0 || command.port > UINT16_MAX)
          throw UsageError(Format("--port takes a number from 0 to {}, and not '{}'.", UINT16_MAX, text));
      });
  app.add_flag("--no-open", command.no_open, "Only print the address, and start no browser.");
}

void AddRunsVerb(CLI::App& program, Command& command) {
  CLI::App& app = *program.add_subcommand("runs", "List recent runs, or show one.");
  CLI::Option* id = AddOption(app, "ID", "", "A run's id, the start of one, or `last`.",
                              [&](const std::string& text) { command.history.id = text; });
  AddOption(app, "--workspace", "DIR", "Where the runs were recorded. Default: ./workspace.",
            [&](const std::string& path) {
              ChooseWorkspace(command.options, NotEmpty("--workspace", path));
              command.options.workspace_chosen = true;
            });
  app.add_flag("--summary", command.history.summary,
               "Durations and CU-seconds per dataflow and switch setting.")
      ->excludes(id);
  app.add_flag("--trust", command.options.trust, "Allow whatever ./pqflow.toml asks for, this once.");
  app.add_flag("--json", command.json, "Print JSON.");
}

void AddTableVerb(CLI::App& program, Command& command) {
  constexpr double kMaxDays = 365'000;
  TableCommand& table = command.table;
  CLI::App& group = *program.add_subcommand("table", "Look after a Delta table.")->require_subcommand(1);
  const auto add = [&](TableVerb verb, const char* name, const char* help) -> CLI::App& {
    CLI::App& app = *group.add_subcommand(name, help)->callback([&table, verb] { table.verb = verb; });
    AddOption(app, "DIR", "", "The table's folder.", [&command](const std::string& path) {
      command.path = command.table.path = NotEmpty("pqflow table", path);
    })->required();
    app.add_flag("--json", table.json, "Print the result as JSON.");
    app.add_flag("--trust", command.options.trust, "Allow whatever ./pqflow.toml asks for, this once.");
    return app;
  };
  add(TableVerb::kHistory, "history", "List its versions, newest first.");

  CLI::App& restore = add(TableVerb::kRestore, "restore", "Make a new version that equals an earlier one.");
  AddOption(restore, "VERSION,--version", "N", "From the history.", [&table](const std::string& text) {
    if (!absl::SimpleAtoi(text, &table.version))
      throw UsageError(Format("A version is a whole number, and not '{}'.", text));
  })->required();

  CLI::App& vacuum = add(TableVerb::kVacuum, "vacuum", "List the files that no recent version needs.");
  vacuum.add_flag("--delete", table.deletes, "Delete them.");
  AddOption(vacuum, "--keep-days", "N",
            "What counts as recent. Default: 7, or the table's own retention if that is longer.",
            [&table](const std::string& text) {
              double& days = table.keep_days.emplace();
              if (!absl::SimpleAtod(text, &days) || !(days >= 0 && days <= kMaxDays))
                throw UsageError(Format("--keep-days takes a number of days, and not '{}'.", text));
            });
}

// An option whose value may follow `FILE=`.
template <class T, class Parse>
void AddForFiles(CLI::App& app, const char* name, const std::string& value, const char* help,
                 std::vector<ForFiles<T>>& answers, Parse parse) {
  AddRepeatable(
      app, name, ("[FILE=]" + value).c_str(), help, [name, &answers, parse](const std::string& text) {
        const size_t split = text.rfind('=');
        const std::string word = text.substr(split + 1);
        if (word.empty()) throw UsageError(Format("{} needs a value.", name));
        answers.push_back({split == std::string::npos ? "" : text.substr(0, split), parse(name, word)});
      });
}

void AddCombineVerb(CLI::App& program, Command& command) {
  CLI::App& app = *program.add_subcommand("combine", "Write a dataflow that combines a folder's files.");
  SurveyRequest& survey = command.combine.survey;
  AddOption(app, "DIR", "", "A folder or data lake address with CSV, Excel, JSON or Parquet files.",
            [&](const std::string& path) { command.path = survey.folder = NotEmpty("pqflow combine", path); })
      ->required();
  AddOption(app, "--to", "PATH", "The folder to write. Default: DIR's name with .Dataflow.",
            [&](const std::string& path) { command.combine.to = NotEmpty("--to", path); });
  app.add_flag("--replace", command.combine.replace, "Write over a dataflow that is there.");
  app.add_flag("--json", command.json, "Print the survey of the files as JSON.");

  const auto count = [](const char* name, const std::string& word) {
    constexpr int kMost = 1'000'000;
    int number = 0;
    if (absl::SimpleAtoi(word, &number) && number >= 0 && number <= kMost) return number;
    throw UsageError(Format("{} takes a whole number, and not '{}'.", name, word));
  };
  AddForFiles(app, "--encoding", "CODEPAGE", "For files that are not Unicode, such as 1252.",
              survey.code_page, count);
  AddForFiles(app, "--dates", "day-first|month-first", "For files that do not show it.", survey.day_first,
              [](const char* name, const std::string& word) {
                return Choose(name, word, {"day-first", "month-first"}) == 0;
              });
  AddForFiles(
      app, "--decimal", "comma|point", "For files that do not show it.", survey.decimal_comma,
      [](const char* name, const std::string& word) { return Choose(name, word, {"comma", "point"}) == 0; });
  AddForFiles(app, "--delimiter", "TEXT", "The separator, or `tab`.", survey.delimiter,
              [](const char* /*name*/, const std::string& word) { return word == "tab" ? "\t" : word; });
  AddForFiles(app, "--sheet", "NAME", "The sheet of a workbook, or the list in a JSON object.", survey.sheet,
              [](const char* /*name*/, const std::string& word) { return word; });
  AddForFiles(app, "--header-row", "N", "The header's row, or 0 for none.", survey.header_row, count);
  AddForFiles(app, "--footer-rows", "N", "Rows to drop from the end.", survey.footer_rows, count);
  AddRepeatable(app, "--text", "COLUMN", "Keep this column as text.",
                [&](const std::string& column) { survey.text_columns.push_back(column); });
  AddRepeatable(app, "--null", "TEXT", "Read cells with this text as null.",
                [&](const std::string& text) { survey.null_texts.push_back(text); });
  AddRepeatable(
      app, "--exclude", "FILE", "Leave out a file, or those that match a pattern.",
      [&](const std::string& pattern) { survey.excluded.push_back(NotEmpty("--exclude", pattern)); });
  AddSourceOptions(app, command.options);
}

}  // namespace

std::optional<Command> ParseCommandLine(int count, const char* const* arguments) {
  Command command;
  CLI::App program("Runs Power Query M dataflows, and writes Delta tables.", "pqflow");
  program.footer(kExamples)->require_subcommand(1)->set_version_flag("--version", "pqflow " PQFLOW_VERSION);
  program.get_formatter()->enable_footer_formatting(false);

  AddRunOptions(AddVerb(program, "run", "Refresh a dataflow's outputs.", kRunExamples, command), command);

  CLI::App& eval = AddVerb(program, "eval", "Print one value.", kEvalExamples, command);
  AddOption(eval, "--format", "table|m|json|csv", "Default: table.", [&](const std::string& word) {
    command.format = static_cast<PrintFormat>(Choose("--format", word, {"table", "m", "json", "csv"}));
  });

  AddVerb(program, "explain", "Show the plan, the engine, and why.", kExplainExamples, command)
      .add_flag("--analyze", command.analyze,
                "Also run it, writing nothing, and show each step's rows and time.");
  AddRunsVerb(program, command);
  AddTableVerb(program, command);
  AddCombineVerb(program, command);
  AddServeVerb(program, command);

  AddVerb(program, "check", "List what would stop a run, for one definition or all below a folder.",
          kCheckExamples, command)
      .add_flag("--json", command.json, "Print the findings as JSON.");

  CLI::App& trust = *program.add_subcommand("trust", "Allow what a pqflow.toml asks for, as it now stands.");
  AddOption(trust, "PATH", "", "The file, its folder, or a definition that it applies to.",
            [&](const std::string& path) { command.path = path; })
      ->required();

  if (count < 2) throw UsageError("a command is missing.\n" + program.help());
  if (arguments[1][0] != '-')
    command.verb = static_cast<Verb>(
        Choose("pqflow", arguments[1],
               {"run", "eval", "explain", "check", "trust", "runs", "table", "combine", "serve"}));
  try {
    program.parse(count, arguments);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& problem) {
    throw UsageError(Format("{}\nSee `pqflow --help`.", problem.what()));
  }
  if (command.verb == Verb::kServe && command.path.empty()) command.path = ".";
  if (command.verb == Verb::kRuns) return command;
  if (command.path.empty() != command.expression.has_value()) {
    throw UsageError("Give either a PATH or -e EXPRESSION, as in `pqflow run Sales.Dataflow`.");
  }
  return command;
}

}  // namespace pqflow
