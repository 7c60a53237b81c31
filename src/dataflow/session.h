// dataflow/session.h: a definition opened under some options: its queries, each evaluated on first use.
//
// Front ends make a Session and pass it to Run (run.h), Print (print.h) or Explain (explain.h).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataflow/definition.h"
#include "dataflow/failure.h"
#include "dataflow/options.h"
#include "eval/context.h"
#include "syntax/ast.h"

namespace pqflow {

class LocalHost;
class Watchdog;

// A member of the section, or the one expression, which takes the definition's name.
struct Query {
  std::string name;
  bool shared = true;
  Value attributes;  // A record, or null.
  Lazy value;        // Force it inside RunGuarded.
};

class Session {
 public:
  // Applies pqflow.toml, parses, and reads no data. Throws a Failure or a UsageError.
  Session(const Definition& definition, Options options);
  ~Session();

  const Definition& definition() const { return definition_; }
  const Options& options() const { return options_; }
  Context& context() { return *context_; }
  bool fast_copy() const { return options_.fast_copy.value_or(definition_.fast_copy); }
  bool cancelled() const { return options_.cancelled != nullptr && *options_.cancelled; }

  // RunGuarded, but work that stops because its time or memory ran out fails with that cause.
  void Guard(const std::function<void()>& work) const;

  bool is_section() const { return is_section_; }
  const Value& attributes() const { return attributes_; }  // Of the section: a record, or null.
  const std::vector<Query>& queries() const { return queries_; }
  const Query* Find(std::string_view name) const;  // Null if there is none.
  // The query that the options name, or null if they name none.
  const Query* selected() const { return options_.query ? Find(*options_.query) : nullptr; }

  // The same queries, evaluated apart from these so that they may navigate to what does not exist yet.
  Session& ForDestinations();

  // What a member of the section stands for, given its own value. Set it before any is evaluated.
  std::function<Value(const std::string& query, const Value& value)> substitute;

 private:
  Session(Definition definition, Options options, const Session* reader);
  void Open();
  void OpenSection(std::unique_ptr<syntax::Document> document);

  const Definition definition_;
  const Options options_;
  const std::shared_ptr<const Watchdog> watchdog_;
  std::unique_ptr<LocalHost> host_;
  std::unique_ptr<Context> context_;
  bool is_section_ = false;
  Value attributes_;
  std::vector<Query> queries_;
  std::unique_ptr<Session> for_destinations_;
};

}  // namespace pqflow
