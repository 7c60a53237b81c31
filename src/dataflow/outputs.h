// dataflow/outputs.h: which queries a run writes, and where. Call these inside RunGuarded.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "dataflow/files/file_output.h"
#include "dataflow/session.h"
#include "dataflow/table_writer.h"

namespace pqflow {

// The selected query, or else those that have a destination or are staged. Evaluates nothing.
std::vector<const Query*> CandidateOutputs(const Session& session);
// Evaluates it to see whether it is a parameter, function or other value that is only staged, and so has no
// table to write. A query that fails is not.
bool HasNothingToWrite(const Session& session, const Query& candidate);
// Whether queries that use it read its output, and do not evaluate it again.
bool IsStaged(const Session& session, const Query& query);
// The selected query, or else the only output. Throws a UsageError if there is a choice.
const Query& OnlyOutput(const Session& session);

struct DatabaseTable;  // library/database/database.h

struct Destination {
  WriteRequest write;
  std::optional<FileSettings> file;  // With neither this nor `database`, it is a Delta table.
  std::shared_ptr<const DatabaseTable> database;
  bool is_implicit = false;  // The table of a query that names no destination.
  // Source and destination names. If it is there, other columns are not written.
  std::optional<std::vector<std::pair<std::string, std::string>>> mappings;

  PlanRef MapColumns(const PlanRef& table) const;
};

// At least one. With `instead`, that place alone, under the query's own update method.
std::vector<Destination> DestinationsOf(Session& session, const Query& query,
                                        const std::optional<std::string>& instead = {});

// Where the rows go that `destination` rejects: `path`, or the table of that name in that folder.
Destination RejectsOf(Session& session, const Destination& destination, const std::string& path,
                      const std::string& table);

}  // namespace pqflow
