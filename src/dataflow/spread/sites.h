// dataflow/spread/sites.h: this process's own Site for a step that another process names. Any thread may call
// it.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "value/site.h"

namespace pqflow {

// The query, the step, the span, and the name and text of the source unless that is the definition.
using SiteName = std::tuple<std::string, std::string, uint32_t, uint32_t,
                            std::optional<std::pair<std::string, std::string>>>;

class Sites {
 public:
  explicit Sites(const syntax::Source& definition) : definition_(definition) {}

  std::optional<SiteName> NameOf(const Site* site) const;
  // Find gives this one from now on, unless it has given another.
  void Know(const Site* site);
  // One that it had to make lives as long as this does.
  const Site* Find(const std::optional<SiteName>& name);

 private:
  const syntax::Source& definition_;
  std::mutex mutex_;
  std::map<SiteName, const Site*> known_;
  std::deque<Site> made_;
  std::deque<syntax::Source> sources_;
};

}  // namespace pqflow
