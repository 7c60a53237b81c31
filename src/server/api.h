// server/api.h: the calls that the page makes, as JSON. web/src/api.ts has the same list, with its types.
#pragma once

#include <functional>
#include <string>

#include "dataflow/run.h"
#include "server/serve.h"

namespace pqflow::server {

struct EditorSettings {
  std::string path;
  Options options;
  RunRequest run;
  std::function<void(const RunReport&)> on_report;
};

// Throws a Failure if `settings.path` cannot be opened. Letting go of the result cancels its run.
Answer EditorApi(EditorSettings settings);

}  // namespace pqflow::server
