// dataflow/runs/output_job.h: writes one query to one of its destinations, and reports on it.
#pragma once

#include <functional>

#include "dataflow/outputs.h"
#include "dataflow/run.h"
#include "dataflow/runs/output_graph.h"

namespace pqflow {

class SpreadRun;  // dataflow/spread/spread_run.h

// What the jobs of a run share.
struct RunScope {
  Session& session;
  const RunRequest& request;
  ThreadBudget& threads;
  double start;       // As SteadySeconds gives it.
  SpreadRun* spread;  // Null without a cluster.
};

// Runs `work` inside Session::Guard. False if it failed, and then `entry` says how.
bool TryFor(QueryReport& entry, const Session& session, const std::function<void()>& work);

// Fills in `entry`, whose name and destination are set.
// False if the query proves to be a parameter, function or other value with nothing to write.
bool WriteOutput(const RunScope& run, const OrderedOutput& output, const Destination& destination,
                 QueryReport& entry);

}  // namespace pqflow
