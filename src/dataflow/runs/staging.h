// dataflow/runs/staging.h: what a run does for a staged query. Call these inside RunGuarded.
#pragma once

#include <string>

#include "dataflow/outputs.h"

namespace pqflow {

// What the query stands for in the outputs that use it, given its own value.
Value ComputedOnce(const std::string& query, const Value& value);
// Lets other dataflows read what was just committed.
void RecordStaging(const Session& session, const Plan& table, const Destination& destination,
                   int64_t version);

// A run holds one while it writes, so that another run of the dataflow deletes nothing that it may yet
// record.
class StagingClaim {
 public:
  explicit StagingClaim(Session& session);
  StagingClaim(const StagingClaim&) = delete;
  ~StagingClaim();

  // Ask last. If so, no other run starts writing until the claim ends.
  bool IsAlone() const;

 private:
  int lock_ = -1;
};

// Deletes the data of earlier runs, if the destination stands for Fabric's hidden staging Lakehouse. Only for
// a run that is alone.
void DropEarlierRuns(Session& session, const Query& query, const Destination& destination);

}  // namespace pqflow
