// python/src/values.h: Python's values to M's, and back. Call these with the GIL.
#pragma once

#include "bridge.h"
#include "dataflow/extract/extract.h"

namespace pqflow::python {

// The class pqflow._engine.Rows.
struct Rows {
  Extracted::Rows table;
};
void BindRows(nb::module_& module);

// For Options::inputs. An object with __arrow_c_stream__ is read at first use, without the GIL.
std::function<Value(Context&)> ToInputs(const nb::dict& inputs);

nb::object ToPython(const Extracted& extracted);

}  // namespace pqflow::python
