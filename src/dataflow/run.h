// dataflow/run.h: refreshes a dataflow's outputs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "dataflow/report.h"
#include "dataflow/session.h"

namespace pqflow {

class Cluster;  // dataflow/spread/cluster.h

struct RunRequest {
  std::optional<std::string> to;       // A Delta table or a file, for the selected query or the only output.
  std::optional<std::string> rejects;  // The same, for rows with error cells; with several outputs, a folder.
  bool append = false;                 // Whatever the query's update method.
  bool new_files_only = false;
  Cluster* cluster = nullptr;  // If set, its executors do what they can of the work.
  // Told of each query as it starts, and with null as it ends, from any thread.
  std::function<void(const std::string& query, const Progress* progress)> on_query;
};

// Writes each output whole or not at all, after those that it uses and beside the others, and records the run
// in the workspace. One that fails stops only those that use it. A session serves one run. Throws only a
// UsageError.
RunReport RunDataflow(Session& session, const RunRequest& request);
// The same for the definition at `path`. If that cannot be opened, it records the run and throws the Failure.
RunReport RunPath(const std::string& path, const Options& options, const RunRequest& request,
                  std::vector<std::string>& warnings);
// Records a run whose definition could not be opened.
RunReport RecordFailedStart(const std::string& path, const Options& options, const Failure& failure);

}  // namespace pqflow
