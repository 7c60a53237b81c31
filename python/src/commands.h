// python/src/commands.h: run, evaluate, check, explain and runs, as pqflow/_engine.pyi lists them.
#pragma once

#include "bridge.h"

namespace pqflow::python {

// The report as JSON and as text, and the warnings. `on_progress` may be None.
nb::tuple Refresh(const std::vector<std::string>& words, nb::handle onelake, nb::handle on_progress,
                  Cluster* cluster);

void BindCommands(nb::module_& module);

}  // namespace pqflow::python
