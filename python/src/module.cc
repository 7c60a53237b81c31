// python/src/module.cc: the extension module pqflow._engine.
#include "bridge.h"
#include "commands.h"
#include "values.h"

NB_MODULE(_engine, module) {
  pqflow::python::TranslateExceptions();
  pqflow::python::BindRows(module);
  pqflow::python::BindCommands(module);
#if __has_include("spark.cc")
  pqflow::python::BindSpark(module);
#endif
  module.attr("VERSION") = PQFLOW_VERSION;
}
