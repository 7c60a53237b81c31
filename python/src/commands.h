// python/src/commands.h: run, evaluate, check, explain and runs, as pqflow/_engine.pyi lists them.
#pragma once

#include "bridge.h"

namespace pqflow::python {

void BindCommands(nb::module_& module);

}  // namespace pqflow::python
