// value/site.h: which step of which query is running, so that errors and plans can name it.
#pragma once

#include <string>
#include <utility>

#include "syntax/source.h"
#include "value/per_thread.h"

namespace pqflow {

// Lives as long as the Context that compiled it.
struct Site {
  std::string query;  // Empty outside a section.
  std::string step;   // Empty outside a `let`.
  const syntax::Source* source = nullptr;
  syntax::Span span;
};

// Makes `site` this thread's current site until the scope ends.
class SiteScope {
 public:
  explicit SiteScope(const Site* site) : outer_(std::exchange(current_, site)) {}
  SiteScope(const SiteScope&) = delete;
  ~SiteScope() { current_ = outer_; }

 private:
  friend const Site* CurrentSite();
  static inline constinit PQFLOW_THREAD_LOCAL const Site* current_ = nullptr;

  const Site* outer_;
};

inline const Site* CurrentSite() { return SiteScope::current_; }

}  // namespace pqflow
