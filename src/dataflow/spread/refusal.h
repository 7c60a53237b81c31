// dataflow/spread/refusal.h: faults that end an attempt to spread some steps, and not the run.
#pragma once

#include <optional>
#include <string_view>

#include "value/error.h"

namespace pqflow {

inline constexpr std::string_view kCannotSpread = "pqflow.CannotSpread";
inline constexpr std::string_view kNeedsRows = "pqflow.NeedsRows";

// The driver must run the step of that number and those after it, or else all. `why` is a clause.
inline Fault CannotSpread(std::string_view why, std::optional<size_t> step = {}) {
  return {Error(kCannotSpread, why, step ? Value(*step) : Value())};
}

// A group's partial results will not do.
inline Fault NeedsRows() { return {Error(kNeedsRows, "A group needs its rows.")}; }

inline bool HasReason(const Error& error, std::string_view reason) {
  return error && error->reason.Is(Kind::kText) && error->reason.AsText().view() == reason;
}

}  // namespace pqflow
