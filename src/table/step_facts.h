// table/step_facts.h: what some steps say about themselves, so that several machines can share their work.
//
// A group gives its GroupSpec, a join its JoinSpec, a sort its RowOrder and a distinct its RowKey.
#pragma once

#include <any>
#include <string>

#include "table/bounds.h"
#include "table/plan.h"

namespace pqflow {

// A scanner with the facts of its step.
struct DescribedScanner {
  std::any facts;
  Scanner scan;

  Pieces operator()(const ScanRequest& request) const { return scan(request); }
};

// Null unless the plan's facts are of that type.
template <class Facts>
const Facts* FactsOf(const Plan& plan) {
  const auto* described = plan.scanner().target<DescribedScanner>();
  return described == nullptr ? nullptr : std::any_cast<Facts>(&described->facts);
}

// A folder's listing that can be handed to another process.
struct PortableListing {};
// All its input's rows but some first ones.
struct SkipsRows {};
// Its input's rows, kept for later scans.
struct StagesRows {};

// The rows of one file, whose pieces are the same in every scan.
struct FilePieces {
  Value binary;
  std::string_view obstacle;  // If not empty, a clause that says why a piece depends on those before it.
};

// Rows that come in parts, which any process finds alike.
struct SourceParts {
  std::string state;  // Differs once the source has changed.
  // The bytes of each part: none if the test, which may be empty, rules it out.
  std::function<std::vector<int64_t>(const BoundsTest&)> sizes;
  std::function<Pieces(size_t begin, size_t end, const ScanRequest&, const BoundsTest&)> scan;
};

}  // namespace pqflow
