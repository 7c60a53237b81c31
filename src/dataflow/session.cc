#include "dataflow/session.h"

#include <sched.h>

#include <algorithm>

#include "dataflow/display.h"
#include "dataflow/local_host.h"
#include "dataflow/memory_size.h"
#include "dataflow/parameters.h"
#include "dataflow/settings_file.h"
#include "dataflow/surroundings.h"
#include "dataflow/watchdog.h"
#include "dataflow/without_sources.h"
#include "eval/evaluate.h"
#include "eval/loss_report.h"
#include "library/arguments.h"
#include "library/standard_library.h"
#include "value/record.h"

namespace pqflow {
namespace {

size_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

EngineSettings SettingsFor(const Definition& definition, const Options& options) {
  return {
      .threads =
          options.threads.value_or(std::min(UsableCores(), definition.max_concurrency.value_or(SIZE_MAX))),
      .partitioned = options.partitioned.value_or(definition.partitioned),
      .modern = options.modern.value_or(definition.modern),
      .batch_rows = options.batch_rows,
      .memory_bytes = options.memory_bytes ? *options.memory_bytes : DefaultMemorySize(),
  };
}

const Culture& CultureFor(const Definition& definition, const Options& options) {
  const Outcome<const Culture*> culture = Culture::Find(options.culture.value_or(definition.culture));
  if (culture.ok()) return **culture;
  if (options.culture) {
    throw UsageError(Format("'{}' is not a culture. Use a name such as en-US or de-DE.", *options.culture));
  }
  throw DefinitionFault(
      Format("The definition's documentLocale or culture, '{}', is not a culture.", definition.culture),
      "Correct it, or pass --culture.");
}

Value AttributesOf(const syntax::Node* attributes) {
  return attributes == nullptr ? Value() : EvaluateLiteral(*attributes);
}

UsageError NoSuchName(std::string_view what, const std::string& name, const std::vector<Query>& queries) {
  std::vector<std::string> names;
  names.reserve(queries.size());
  for (const Query& query : queries) names.push_back(query.name);
  return UsageError(Format("There is no {} named '{}'.{}", what, name, DidYouMean(name, names)));
}

[[noreturn]] void RefuseParameter(const Definition& definition, const std::string& name,
                                  const std::string& text, const UsageError& problem) {
  BlameSettingsFile(definition.folders, name, text, problem.what());
  throw problem;
}

}  // namespace

Session::Session(const Definition& definition, Options options)
    : Session(definition, WithSettingsFile(definition.folders, std::move(options)), /*reader=*/nullptr) {}

Session::Session(Definition definition, Options options, const Session* reader)
    : definition_(std::move(definition)),
      options_(std::move(options)),
      watchdog_(reader != nullptr ? reader->watchdog_ : std::make_shared<Watchdog>(options_)),
      host_(std::make_unique<LocalHost>(options_, watchdog_->stopping(),
                                        reader != nullptr ? reader->host_.get() : nullptr)) {
  Guard([this] { Open(); });
}

Session::~Session() = default;

void Session::Guard(const std::function<void()>& work) const {
  RunGuarded([&] {
    try {
      work();
    } catch (const Fault& fault) {
      Error overrun = watchdog_->overrun();
      if (!overrun) throw;
      overrun.Edit().site = fault.error->site;
      throw Fault{overrun};
    }
  });
}

void Session::Open() {
  context_ = std::make_unique<Context>(CultureFor(definition_, options_), SettingsFor(definition_, options_),
                                       options_.now_utc_ticks);
  context_->globals = StandardLibrary().Bind(*context_);
  if (!options_.reads_data)
    context_->globals = WithoutSources(std::move(context_->globals), host_->SeeksDestination());
  host_->surroundings = SurroundingsOf(definition_, options_);
  context_->host = host_.get();
  if (definition_.errors_as_null) context_->losses->Accept(LossRule::kErrorCells);
  context_->cancelled = watchdog_->stopping();
  for (const LossRule rule : options_.accepted) context_->losses->Accept(rule);
  for (const auto& [query, rule] : options_.accepted_in) context_->losses->Accept(rule, query);

  std::unique_ptr<syntax::Document> document = ParseDocument(definition_.source);
  is_section_ = document->section.has_value();
  if (is_section_) {
    OpenSection(std::move(document));
  } else {
    for (const auto& [name, text] : options_.parameters)
      RefuseParameter(definition_, name, text, NoSuchName("parameter", name, {}));
    const Value inputs = options_.inputs ? options_.inputs(*context_) : Value();
    // Evaluating consumes the tree, so an attempt after a Fault parses again.
    const auto tree = std::make_shared<std::unique_ptr<syntax::Document>>(std::move(document));
    const Lazy value = Defer([this, tree, inputs] {
      return EvaluateExpression(*context_, *tree ? std::move(*tree) : ParseDocument(definition_.source),
                                inputs);
    });
    queries_.push_back({.name = definition_.name, .value = value});
  }
  if (options_.query && selected() == nullptr) throw NoSuchName("query", *options_.query, queries_);
  for (const auto& [query, rule] : options_.accepted_in) {
    if (Find(query) == nullptr)
      throw DefinitionFault(NoSuchName("query", query, queries_).what(), "Correct its table in pqflow.toml.");
  }
}

void Session::OpenSection(std::unique_ptr<syntax::Document> document) {
  SectionEdits edits;
  attributes_ = AttributesOf(document->section->attributes);
  for (const syntax::Entry& member : document->section->members) {
    queries_.push_back({member.name, member.shared, AttributesOf(member.attributes)});
    const Value skipped = Option(queries_.back().attributes, "PreviewOnlySteps");
    if (skipped.IsNull()) continue;
    for (const std::string& step : NamesFrom(skipped)) edits.skipped_steps[member.name].insert(step);
  }

  if (!options_.parameters.empty()) {
    // A parameter's type is in the metadata of its saved value.
    const Value saved = EvaluateSection(*context_, ParseDocument(definition_.source), edits);
    for (const auto& [name, text] : options_.parameters) {
      try {
        if (Find(name) == nullptr) throw NoSuchName("parameter", name, queries_);
        edits.replaced_members[name] = ParameterFromText(name, saved.AsRecord().Get(name), text);
      } catch (const UsageError& problem) {
        RefuseParameter(definition_, name, text, problem);
      }
    }
  }

  if (options_.inputs) {
    const Value inputs = options_.inputs(*context_);
    for (const std::string& name : inputs.AsRecord().names()->all()) {
      if (Find(name) == nullptr) throw NoSuchName("query", name, queries_);
      edits.replaced_members[name] = inputs.AsRecord().Get(name);
    }
  }

  const std::vector<std::string> missing = MissingParameters(*document, definition_, options_);
  if (!missing.empty() && options_.reads_data) throw ParametersNotGiven(missing);

  edits.wrap = [this](const std::string& name, const Lazy& own) {
    return Defer([this, name, own] { return substitute ? substitute(name, own.Force()) : own.Force(); });
  };
  const Value members = EvaluateSection(*context_, std::move(document), edits);
  for (Query& query : queries_) query.value = *members.AsRecord().Find(query.name);
}

const Query* Session::Find(std::string_view name) const {
  const auto found =
      std::find_if(queries_.begin(), queries_.end(), [&](const Query& query) { return query.name == name; });
  return found == queries_.end() ? nullptr : &*found;
}

Session& Session::ForDestinations() {
  if (!for_destinations_) {
    for_destinations_.reset(new Session(definition_, options_, this));
  }
  return *for_destinations_;
}

}  // namespace pqflow
