#include "server/api.h"

#include <filesystem>
#include <ranges>

#include "dataflow/combine/combine.h"
#include "dataflow/combine/mashup.h"
#include "dataflow/containers/paths.h"
#include "dataflow/editor/code.h"
#include "dataflow/editor/live_run.h"
#include "dataflow/editor/outline.h"
#include "dataflow/runs/history.h"
#include "dataflow/settings_file.h"
#include "server/previews.h"

// Null in the builds for sanitizers, which have no mimalloc.
extern "C" [[gnu::weak]] void mi_collect(bool force);

namespace pqflow::editor {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(StepOutline, name, identifier, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(QueryOutline, name, identifier, kind, code, steps, staged,
                                                  output, attributes, parameter_type, keys)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Outline, name, left_out, culture, partitioned, modern,
                                                  fast_copy, queries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Problem, message, line, column, length)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(LibraryName, name, signature, summary)
}  // namespace pqflow::editor

namespace pqflow {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(QueryProgress, name, rows, pieces_done, pieces_known)
}  // namespace pqflow

namespace pqflow::server {
namespace {

using editor::Draft;

constexpr int kBadRequest = 400, kNotFound = 404, kConflict = 409, kUnprocessable = 422;
constexpr size_t kListedRuns = 200;
constexpr double kSecondsOfHeavyWork = 0.05;

// Or the next session's watchdog would count what this one has freed.
void ReturnFreeMemory() {
  if (mi_collect != nullptr) mi_collect(/*force=*/true);
}

Json FailureAsJson(const Failure& failure) {
  return {{"message", failure.message},
          {"reason", failure.reason},
          {"report", failure.what()},
          {"query", failure.place.query},
          {"step", failure.place.step}};
}

template <class T>
void ReadAnswers(const Json& request, const char* name, std::vector<ForFiles<T>>& answers) {
  for (const Json& answer : request.value(name, Json::array()))
    answers.push_back({answer.at("pattern"), answer.at("value")});
}

SurveyRequest SurveyRequestOf(const Json& json) {
  SurveyRequest request{.folder = json.at("folder"), .is_file = json.value("is_file", false)};
  ReadAnswers(json, "code_page", request.code_page);
  ReadAnswers(json, "day_first", request.day_first);
  ReadAnswers(json, "decimal_comma", request.decimal_comma);
  ReadAnswers(json, "delimiter", request.delimiter);
  ReadAnswers(json, "sheet", request.sheet);
  ReadAnswers(json, "header_row", request.header_row);
  ReadAnswers(json, "footer_rows", request.footer_rows);
  request.excluded = json.value("excluded", request.excluded);
  request.text_columns = json.value("text_columns", request.text_columns);
  request.null_texts = json.value("null_texts", request.null_texts);
  return request;
}

Json ListFolder(const std::string& path) {
  const std::string folder = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  if (!std::filesystem::is_directory(folder)) throw UsageError(Format("There is no folder '{}'.", folder));
  Json entries = Json::array();
  for (const FileInfo& entry : Entries(folder)) {
    entries.push_back({{"name", entry.name},
                       {"path", Join(folder, entry.name)},
                       {"is_folder", entry.is_folder},
                       {"size", entry.size}});
  }
  return {
      {"path", folder}, {"parent", folder == "/" ? folder : Parent(folder)}, {"entries", std::move(entries)}};
}

class Api {
 public:
  explicit Api(EditorSettings settings)
      : settings_(std::move(settings)), run_([this](const RunReport& report) {
          previews_.Expire();
          ReturnFreeMemory();
          settings_.on_report(report);
        }) {
    RunGuarded([&] { editor::OpenDraft(editor::DataflowsAt(settings_.path).front()); });
  }

  Reply Call(const std::string& name, const std::string& body, const std::atomic<bool>& cancelled) {
    Options options = settings_.options;
    options.cancelled = &cancelled;
    const double start = SteadySeconds();
    int status = kUnprocessable;
    Json reply;
    try {
      RunGuarded([&] { reply = Dispatch(name, Json::parse(body), options); });
      status = reply.is_null() ? kNotFound : Reply().status;
    } catch (const Failure& failure) {
      reply = FailureAsJson(failure);
    } catch (const std::exception& problem) {
      if (dynamic_cast<const editor::ChangedOnDisk*>(&problem) != nullptr) status = kConflict;
      if (dynamic_cast<const Json::exception*>(&problem) != nullptr) status = kBadRequest;
      reply = {{"message", problem.what()}};
    }
    if (SteadySeconds() - start > kSecondsOfHeavyWork) ReturnFreeMemory();
    return {status, reply.dump(-1, ' ', false, Json::error_handler_t::replace)};
  }

 private:
  Json Dispatch(const std::string& name, const Json& request, const Options& options) {
    if (name == "open") return Open(request);
    if (name == "outline") return OutlineOf(request.at("draft").get<Draft>());
    if (name == "edit") return Edit(request);
    if (name == "save")
      return {{"version", SaveDraft(request.at("draft").get<Draft>(), request.at("version"))}};
    if (name == "save_as") {
      SaveDraftAs(request.at("draft").get<Draft>(), request.at("path"));
      return Json::object();
    }
    if (name == "library") return editor::LibraryNames();
    if (name == "check") return editor::FindProblems(request.at("code"), request.at("known"));
    if (name == "preview") return previews_.Open(request, options);
    if (name == "profile") return Previews::Profile(request, options);
    if (name == "tile") return previews_.Tile(request);
    if (name == "cell") return previews_.Cell(request);
    if (name == "values") return previews_.Values(request);
    if (name == "refresh") {
      previews_.Expire();
      return Json::object();
    }
    if (name == "folder") return ListFolder(request.at("path"));
    if (name == "settings") return Settings(SettledOptions(request, options));
    if (name == "survey") return Survey(request, SettledOptions(request, options));
    if (name == "runs") return Runs(SettledOptions(request, options).workspace);
    if (name == "run_report")
      return Json::parse(ReportAsJson(FindRun(SettledOptions(request, options).workspace, request.at("id"))));
    if (name == "start_run") run_.Start(request.at("path"), settings_.options, settings_.run);
    if (name == "cancel_run") run_.Cancel();
    return name == "start_run" || name == "cancel_run" || name == "run_state" ? RunState() : Json();
  }

  // With what the draft's pqflow.toml adds.
  static Options SettledOptions(const Json& request, const Options& options) {
    return WithSettingsFile(DefinitionOf(request.at("draft").get<Draft>()).folders, options);
  }

  Json Open(const Json& request) {
    const std::vector<std::string> dataflows = editor::DataflowsAt(settings_.path);
    const std::string path = request.value("path", dataflows.front());
    previews_.Expire();
    const std::string version = editor::VersionOnDisk(path);
    return {{"draft", editor::OpenDraft(path)},
            {"version", version},
            {"dataflows", dataflows},
            {"query", settings_.options.query.value_or("")}};
  }

  static Json Edit(const Json& request) {
    Draft draft = request.at("draft");
    const std::string made = ApplyEdits(draft, request.at("edits"));
    return {{"draft", draft}, {"outline", OutlineOf(draft)}, {"made", made}};
  }

  static Json Settings(const Options& options) {
    Json settings{{"workspace", options.workspace},
                  {"connections", Json::array()},
                  {"maps", Json::array()},
                  {"overridden", Json::array()},
                  {"parameters", Json::array()}};
    for (const Connection& connection : options.network.connections)
      settings["connections"].push_back(connection.address);
    for (const PathMap& map : options.maps) settings["maps"].push_back(map.from);
    for (const auto& [name, value] : options.parameters) settings["parameters"].push_back(name);
    if (options.culture) settings["overridden"].push_back("culture");
    if (options.partitioned) settings["overridden"].push_back("partitioned");
    if (options.modern) settings["overridden"].push_back("modern");
    if (options.fast_copy) settings["overridden"].push_back("fast_copy");
    return settings;
  }

  static Json Survey(const Json& json, Options options) {
    // These name queries, and a survey has none.
    options.query.reset();
    options.parameters.clear();
    options.accepted_in.clear();
    const SurveyRequest request = SurveyRequestOf(json);
    for (const std::string& own : {json.at("draft").at("path").get<std::string>(), options.workspace}) {
      if (LiesInside({.path = own}, {.path = request.folder}))
        throw UsageError(
            Format("'{}' would lie among the files that are combined. Choose a subfolder, or start pqflow "
                   "serve in another folder.",
                   own));
    }
    const FolderSurvey survey = SurveyFolder(request, options);
    Json reply = Json::parse(SurveyAsJson(survey, ""));
    if (survey.problems.empty()) {
      reply["section"] = combine::SectionOf(request.is_file ? std::vector{combine::FileQuery(survey, "Query")}
                                                            : combine::MashupQueries(survey, "Query"));
    }
    return reply;
  }

  static Json Runs(const std::string& workspace) {
    std::vector<std::string> warnings;
    Json runs = Json::array();
    for (RunReport& run : RecentRuns(workspace, warnings) | std::views::take(kListedRuns)) {
      for (QueryReport& query : run.queries) query.timeline.clear();
      runs.push_back(Json::parse(ReportAsJson(run)));
    }
    return {{"runs", std::move(runs)}, {"warnings", warnings}};
  }

  Json RunState() const {
    const editor::RunState state = run_.State();
    return {{"running", state.running},
            {"seconds", state.seconds},
            {"queries", state.queries},
            {"report", state.report.empty() ? Json() : Json::parse(state.report)},
            {"error", state.error}};
  }

  const EditorSettings settings_;

  Previews previews_;
  editor::LiveRun run_;
};

}  // namespace

Answer EditorApi(EditorSettings settings) {
  return std::bind_front(&Api::Call, std::make_shared<Api>(std::move(settings)));
}

}  // namespace pqflow::server
