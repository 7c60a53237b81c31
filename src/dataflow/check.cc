#include "dataflow/check.h"

#include <algorithm>
#include <map>

#include "dataflow/check_source.h"
#include "dataflow/containers/paths.h"
#include "dataflow/display.h"
#include "dataflow/local_host.h"
#include "dataflow/mentions.h"
#include "dataflow/outputs.h"
#include "dataflow/parameters.h"
#include "dataflow/settings_file.h"
#include "dataflow/step_probe.h"
#include "dataflow/without_sources.h"
#include "eval/evaluate.h"
#include "library/arguments.h"
#include "library/database/database_library.h"
#include "library/host.h"
#include "library/standard_library.h"
#include "library/unimplemented.h"
#include "storage/network/network.h"
#include "syntax/parser.h"
#include "value/record.h"

namespace pqflow {
namespace {

using syntax::Entry;
using syntax::Node;
using syntax::NodeKind;

bool IsImplemented(std::string_view name) {
  static const std::set<std::string_view> missing = [] {
    std::set<std::string_view> names;
    for (const LibraryEntry& entry : StandardLibrary().entries()) {
      if (!entry.implemented) names.insert(entry.name);
    }
    return names;
  }();
  return !missing.contains(name);
}

// Whether an M error raised here would be caught.
bool IsProtected(Ancestry ancestry) {
  return std::adjacent_find(ancestry.begin(), ancestry.end(), [](const Node* outer, const Node* inner) {
           return outer->kind == NodeKind::kTry && outer->children[0] == inner;
         }) != ancestry.end();
}

// Of the call whose function is the last node, or null.
const Node* FirstArgument(Ancestry ancestry) {
  if (ancestry.size() < 2) return nullptr;
  const Node& call = *ancestry[ancestry.size() - 2];
  const bool is_called = call.kind == NodeKind::kCall && call.children[0] == ancestry.back();
  return is_called && call.children.size() > 1 ? call.children[1] : nullptr;
}

class Checker {
 public:
  Checker(Session& session, CheckReport& report)
      : session_(session),
        report_(report),
        document_(ParseDocument(session.definition().source)),
        code_(CodeOf(*document_, session.definition().name)) {
    std::vector<std::pair<std::string, Lazy>> members;
    for (const Query& query : session.queries()) {
      if (session.is_section()) members.emplace_back(query.name, query.value);
    }
    members_ = MakeRecord(std::move(members));
  }

  void Check() {
    report_.queries = code_.size();
    for (const std::string& name : MissingParameters(*document_, session_.definition(), session_.options())) {
      Add("parameter", name, ParametersNotGiven({name}).error);
    }
    std::vector<const Query*> outputs;
    Attempt("destination", "attributes", [&] { outputs = CandidateOutputs(session_); });
    if (outputs.empty() && report_.obstacles.empty()) {
      Add("definition", "no output",
          Error("", "No query has a destination, or is staged or loaded.")
              .WithHint("Name a table with --query."));
    }
    std::vector<std::string> roots;
    roots.reserve(outputs.size());
    for (const Query* output : outputs) roots.push_back(output->name);
    const std::set<std::string> read = QueriesUsedBy(code_, roots);
    const std::set<std::string> written = QueriesUsedBy(code_, DestinationQueriesOf(*document_, roots));
    for (const Query& query : session_.queries()) {
      query_ = query.name;
      is_source_ = read.contains(query_);
      if (!is_source_ && !written.contains(query_)) continue;
      VisitCode(*code_.at(query_),
                {.on_name = [this](const std::string& name, Ancestry ancestry) { CheckName(name, ancestry); },
                 .on_node = [this](Ancestry ancestry) { CheckLakehouse(ancestry); }});
    }
    for (const Query* output : outputs) {
      query_ = output->name;
      Attempt("destination", query_, [&] {
        for (const Destination& each : DestinationsOf(session_, *output)) CheckTarget(each);
      });
    }
  }

 private:
  const Host& host() { return *session_.context().host; }

  void CheckName(const std::string& name, Ancestry ancestry) {
    if (members_.AsRecord().Find(name) != nullptr) return;
    if (session_.context().globals->Find(name) == nullptr) {
      AddUnknownName(name);
    } else if (!IsImplemented(name)) {
      const char* kind = IsConnector(name) ? "connector" : "function";
      Add(kind, name, NotImplemented(Format("The {} {}", kind, name)).error);
    } else if (name == "Excel.CurrentWorkbook") {
      Attempt("function", name, [&] { host().surroundings->CurrentWorkbook(); });
    } else if (name == "Variable.Value" || name == "Variable.ValueOrDefault") {
      const std::optional<std::string> identifier = TextOf(FirstArgument(ancestry), ancestry, "variable");
      if (!identifier) return;
      Attempt("variable", *identifier, [&] {
        const Outcome<Value> value = host().surroundings->Variable(*identifier);
        if (!value.ok() && name == "Variable.Value" && !IsProtected(ancestry)) throw Error(value.error());
      });
    } else if (DatabaseArguments(name) > 0) {
      CheckDatabase(name, ancestry);
    }
    if (TakesAddress(name)) CheckAddress(name, ancestry);
  }

  void AddUnknownName(const std::string& name) {
    constexpr size_t kMostSuggestions = 100;  // Each compares the name with every other.
    std::vector<std::string> known;
    if (report_.obstacles.size() < kMostSuggestions) {
      known = session_.context().globals->Names();
      for (const Query& query : session_.queries()) known.push_back(query.name);
    }
    const std::string_view closest = ClosestName(name, known);
    Add("name", name,
        Error("", Format("The name {} is not a step, a query or a function of the library.",
                         syntax::QuoteIdentifier(name)))
            .WithHint(closest.empty() ? "If it belongs to a connector, that connector is not implemented."
                                      : Format("Did you mean {}?", syntax::QuoteIdentifier(closest))));
  }

  void CheckAddress(const std::string& connector, Ancestry ancestry) {
    const std::optional<std::string> address = TextOf(FirstArgument(ancestry), ancestry, "path");
    if (!address || MapsPartOf(session_.options().maps, connector, *address)) return;
    const auto& call = ancestry[ancestry.size() - 2]->children;
    const Value options =
        connector == "Web.Contents" && call.size() > 2 ? AddressOptions(*call[2], ancestry) : Value();
    Attempt("path", WithoutSecrets(*address),
            [&] { CheckSource(host(), connector, *address, options, is_source_ && !IsProtected(ancestry)); });
  }

  // Those options of Web.Contents that choose its map and credential, if they are known before the run.
  Value AddressOptions(const Node& node, Ancestry ancestry) {
    try {
      const Value all = EvaluateExpression(session_.context(), probe_.InScope(node, ancestry), members_);
      return MakeRecord(
          {{"RelativePath", Option(all, "RelativePath")}, {"ApiKeyName", Option(all, "ApiKeyName")}});
    } catch (const Error&) {
      return {};
    } catch (const Fault&) {
      return {};
    }
  }

  void CheckDatabase(const std::string& connector, Ancestry ancestry) {
    const std::optional<Value> server = ValueOf(FirstArgument(ancestry), ancestry, "database server");
    if (!server) return;
    std::optional<Value> database = Value();
    const auto& call = ancestry[ancestry.size() - 2]->children;
    if (DatabaseArguments(connector) == 2)
      database = ValueOf(call.size() > 2 ? call[2] : nullptr, ancestry, "database");
    if (!database) return;
    // A connection string may hold a password, so it is not the subject.
    Attempt("database", connector,
            [&] { CheckDatabaseAccess(session_.context(), connector, *server, *database); });
  }

  void CheckTarget(const Destination& destination) {
    const Location& place = destination.write.destination;
    if (destination.write.may_create) created_.insert(place.path);
    const Location inside = host().Workspace().Child("");
    if (created_.contains(place.path) || place.store != inside.store ||
        !place.path.starts_with(inside.path) ||
        Exists(destination.file ? place.path : place.Child("_delta_log").path)) {
      return;
    }
    throw Error("", Format("The destination '{}' does not exist, and its settings do not allow creating it.",
                           place.path))
        .WithHint(Format("Put it there, or create it with --query {} --to {}.", ShellWord(query_),
                         ShellWord(place.path)));
  }

  // A step such as Workspace{[lakehouseId = "..."]}.
  void CheckLakehouse(Ancestry ancestry) {
    const Node& item = *ancestry.back();
    if (item.kind != NodeKind::kItem || item.children[1]->kind != NodeKind::kRecord) return;
    if (!is_source_ || IsProtected(ancestry)) return;
    for (const Entry& field : item.children[1]->entries) {
      if (field.name != "lakehouseId" && field.name != "lakehouseName") continue;
      const std::optional<std::string> name = TextOf(field.value, ancestry, "lakehouse");
      if (!name) continue;
      if (!session_.options().remote_workspace.empty() || !session_.options().source_workspace.empty()) {
        Attempt("lakehouse", *name, [&] {
          const Location remote = host().Item("any", *name);
          remote.store->Stat(remote.path);
        });
        continue;
      }
      const Location folder = host().Workspace().Child(*name);
      if (Exists(folder.path)) continue;
      Add("lakehouse", *name,
          Error("", Format("The lakehouse '{}' is not in the local workspace.", *name))
              .WithHint(
                  Format("Put its Files and Tables under '{}', or name another workspace with --workspace.",
                         folder.path)));
    }
  }

  // Nothing, and a note, if it takes data or a function's argument to work it out.
  std::optional<std::string> TextOf(const Node* node, Ancestry ancestry, std::string_view what) {
    const std::optional<Value> value = ValueOf(node, ancestry, what, /*or_record=*/false);
    return value ? std::optional(value->AsString()) : std::nullopt;
  }

  std::optional<Value> ValueOf(const Node* node, Ancestry ancestry, std::string_view what,
                               bool or_record = true) {
    if (node != nullptr && node->kind == NodeKind::kText) return node->text;
    try {
      Value value = node != nullptr
                        ? EvaluateExpression(session_.context(), probe_.InScope(*node, ancestry), members_)
                        : Value();
      if (value.Is(Kind::kText) || (or_record && value.Is(Kind::kRecord))) return value;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the note below covers both.
    } catch (const Fault&) {  // NOLINT(bugprone-empty-catch)
    }
    Note(Format("A {} in the query '{}' is known only when it runs, and was not checked.", what, query_));
    return std::nullopt;
  }

  void Note(std::string note) {
    if (noted_.insert(note).second) report_.notes.push_back(std::move(note));
  }

  void Attempt(const char* kind, const std::string& subject, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      Add(kind, subject, error);
    } catch (const Fault& fault) {
      if (!IsRefusedRead(fault)) Add(kind, subject, fault.error);
    }
  }

  void Add(const char* kind, const std::string& subject, const Error& error) {
    const Failure failure(error);
    if (failure.reason == kOfflineReason) return;
    if (failure.reason == kHostNotAllowedReason) kind = "host";
    if (failure.reason == kMissingCredentialReason) kind = "credential";
    const auto [place, is_new] = places_.emplace(failure.message, report_.obstacles.size());
    if (is_new) report_.obstacles.push_back({kind, subject, failure.message, failure.hint});
    std::vector<std::string>& queries = report_.obstacles[place->second].queries;
    if (!query_.empty() && (queries.empty() || queries.back() != query_)) queries.push_back(query_);
  }

  Session& session_;
  CheckReport& report_;
  const std::shared_ptr<const syntax::Document> document_;
  const QueryCode code_;
  Value members_;
  StepProbe probe_;
  std::string query_;
  bool is_source_ = true;  // If not, the query only says where to write, which need not exist yet.
  std::map<std::string, size_t> places_;  // Of each obstacle, by its message.
  std::set<std::string> noted_;
  std::set<std::string> created_;  // The destinations that earlier outputs may create.
};

// The table of a folder has the file's name already.
std::string WithoutFileName(std::string_view message) {
  const size_t end = message.starts_with('\'') ? message.find("' ") : std::string_view::npos;
  if (end != std::string_view::npos) message.remove_prefix(end + 2);
  return std::string(message.substr(0, message.find('\n')));
}

void AddFailure(CheckReport& report, const char* kind, const Failure& failure) {
  // A syntax error's place is only in its whole report.
  const bool syntax = failure.reason == "Expression.SyntaxError";
  report.obstacles.push_back({kind, syntax ? "syntax error" : WithoutFileName(failure.message),
                              syntax ? failure.what() : failure.message, syntax ? "" : failure.hint});
}

// Drops what was meant for other definitions.
Options Applicable(const Definition& definition, Options options) {
  RunGuarded([&] {
    const std::unique_ptr<syntax::Document> document = ParseDocument(definition.source);
    const QueryCode code = CodeOf(*document, "");
    std::erase_if(options.parameters, [&](const auto& parameter) { return !code.contains(parameter.first); });
  });
  if (!definition.source.text.contains("Variable.Value")) options.value_set.reset();
  return options;
}

}  // namespace

CheckReport CheckDefinition(const Definition& definition, const Options& options) {
  CheckReport report{
      .name = definition.name, .container = definition.container, .notes = definition.left_out};
  const char* stage = "settings";
  try {
    WithSettingsFile(definition.folders, options);
    Options dry = options;
    dry.reads_data = false;
    dry.network.offline = true;
    stage = "definition";
    Session session(definition, dry);
    session.Guard([&] { Checker(session, report).Check(); });
  } catch (const Failure& failure) {
    AddFailure(report, stage, failure);
  }
  return report;
}

CheckReport CheckPath(const std::string& path, const Options& options, bool one_of_many) {
  CheckReport report{.name = FileName(path)};
  try {
    const Definition definition = LoadDefinition(path);
    report.container = definition.container;
    report = CheckDefinition(definition, one_of_many ? Applicable(definition, options) : options);
  } catch (const Failure& failure) {
    AddFailure(report, "definition", failure);
  } catch (const UsageError& problem) {
    if (!one_of_many) throw;
    report.obstacles.push_back({"settings", problem.what(), problem.what()});
  }
  report.path = path;
  return report;
}

}  // namespace pqflow
