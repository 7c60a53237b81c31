#include "dataflow/spread/sites.h"

namespace pqflow {

std::optional<SiteName> Sites::NameOf(const Site* site) const {
  if (site == nullptr) return std::nullopt;
  std::optional<std::pair<std::string, std::string>> source;
  if (site->source != nullptr && site->source->text != definition_.text)
    source.emplace(site->source->name, site->source->text);
  return SiteName{site->query, site->step, site->span.begin, site->span.end, std::move(source)};
}

void Sites::Know(const Site* site) {
  const std::optional<SiteName> name = NameOf(site);
  const std::lock_guard lock(mutex_);
  if (name) known_.try_emplace(*name, site);
}

const Site* Sites::Find(const std::optional<SiteName>& name) {
  if (!name) return nullptr;
  const std::lock_guard lock(mutex_);
  const Site*& site = known_[*name];
  if (site != nullptr) return site;
  const auto& [query, step, begin, end, other] = *name;
  const syntax::Source& source = other ? sources_.emplace_back(other->first, other->second) : definition_;
  return site = &made_.emplace_back(query, step, &source, syntax::Span{begin, end});
}

}  // namespace pqflow
