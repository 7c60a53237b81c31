// python/src/module.cc: the extension module pqflow._engine.
#include "bridge.h"
#include "commands.h"
#include "values.h"

NB_MODULE(_engine, module) {
  pqflow::python::TranslateExceptions();
  pqflow::python::BindRows(module);
  pqflow::python::BindCommands(module);
  pqflow::python::BindSpark(module);
  module.attr("VERSION") = PQFLOW_VERSION;
}
