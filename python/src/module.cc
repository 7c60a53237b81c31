// python/src/module.cc: the extension module pqflow._engine.
#include "bridge.h"

NB_MODULE(_engine, module) {
  pqflow::python::TranslateExceptions();
#if __has_include("spark.cc")
  pqflow::python::BindSpark(module);
#endif
  module.attr("VERSION") = PQFLOW_VERSION;
}
