// value/look_ahead.h: lets a column of requests wait for its servers together, though cells are forced one at
// a time.
//
// When a cell makes a request, the cells after it are *rehearsed* on the same thread: each runs until it
// would have to wait, which starts its own request, and a Fault then makes it pending again. Only thunks can
// be resumed like that, so a rehearsal also ends before it enters anything that keeps state, such as a
// generator. It raises nothing, and never changes a result.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "value/lazy.h"
#include "value/per_thread.h"

namespace pqflow {

// Until some code in this process names a function that makes requests, cells are not worth linking.
void NoteNamedFunction(std::string_view name);
bool LooksAhead();

// Replaces the pending cells by ones that know which come next. A cell that is freed is not rehearsed.
void LinkForLookAhead(std::vector<Lazy>& cells);
// Says that the running cell makes a request.
void LookAhead();
// How many items to fetch ahead once this many were really wanted: none after only one.
size_t ItemsAhead(size_t demanded);

struct Rehearsal {
  const Gate* thunk_gate = nullptr;  // The one gate that it may enter next.
  std::function<bool()> can_go_on;

  static inline constinit PQFLOW_THREAD_LOCAL Rehearsal* current = nullptr;
};

// Call it before waiting, and before any effect that needs a real demand. It does nothing outside a
// rehearsal. The cell may be rehearsed again once `can_go_on` is true.
void EndAnyRehearsal(std::function<bool()> can_go_on = {});

}  // namespace pqflow
