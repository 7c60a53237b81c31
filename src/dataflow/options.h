// dataflow/options.h: what a front end may set for a session. Whatever is left unset follows the definition.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "eval/context.h"
#include "storage/network/settings.h"

namespace pqflow {

inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxTimeoutSeconds = 365 * 24 * 60 * 60;

struct PathMap {
  std::string from;         // A Windows path, UNC share, URL prefix or local path, as M spells it.
  std::string to;           // A path on this machine, or a storage address.
  bool is_default = false;  // Nobody asked for it, so it comes before those of pqflow.toml.
};

struct Options {
  std::optional<std::string> query;
  std::vector<std::pair<std::string, std::string>> parameters;
  // Makes a record of values from outside M. An expression sees its fields as names, and in a section they
  // replace queries.
  std::function<Value(Context&)> inputs;
  std::optional<std::string> culture;
  std::optional<int64_t> now_utc_ticks;  // So that every process of a run has one fixed time.
  std::vector<LossRule> accepted;
  std::vector<std::pair<std::string, LossRule>> accepted_in;  // One query alone.
  std::optional<std::string> value_set;
  std::vector<std::string> variable_libraries;  // Searched before those beside the definition.
  std::optional<std::string> workbook;  // For Excel.CurrentWorkbook, in place of the definition's own.
  bool trust = false;                   // In whatever pqflow.toml asks for.
  bool reads_data = true;               // If not, calling a connector is a Fault.

  std::vector<PathMap> maps;
  std::string workspace = "workspace";
  bool workspace_chosen = false;  // If not, pqflow.toml may choose one.
  std::string working_folder;     // Where relative paths in M start; if empty, the process's own.

  std::optional<size_t> threads;
  std::optional<size_t> memory_bytes;
  std::optional<double> timeout_seconds;  // From the start of the session.
  std::optional<bool> partitioned;
  std::optional<bool> modern;
  std::optional<bool> fast_copy;
  std::vector<std::string> partition_by;  // For each Delta table that a run writes.
  size_t batch_rows = EngineSettings().batch_rows;

  NetworkSettings network;
  std::string remote_workspace;  // If set, the lakehouses are at this storage address.
  std::string source_workspace;  // Otherwise they are read at this one, if set, and written in `workspace`.
  std::string home_workspace_id, home_workspace_name;  // Of the workspace in OneLake that M calls ".".

  const std::atomic<bool>* cancelled = nullptr;  // Setting it, from any thread, stops the work.
  // Called on another thread, with the message, if the work goes on after its time or memory has run out. All
  // that it can do is end the process, which leaves every destination whole.
  std::function<void(const std::string&)> on_stuck;
};

}  // namespace pqflow
