// dataflow/spread/spread_run.h: what the outputs of a run on a cluster share. Any thread may call it.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "dataflow/run.h"
#include "dataflow/spread/cluster.h"
#include "dataflow/spread/sites.h"
#include "storage/store.h"

namespace pqflow {

struct Job;  // job.h

class SpreadRun {
 public:
  // Make it before any query is evaluated.
  SpreadRun(Session& session, const RunRequest& request);

  Context& context() { return session_.context(); }
  Cluster& cluster() const { return *request_.cluster; }
  Sites& sites() { return sites_; }

  // Fills in what the run knows by now.
  void AddFacts(Job& job);
  // For Stage::secrets. `destination` is null unless the tasks write.
  std::string Secrets(const Location* destination);

  // Notes that making the plan of `query` read these bytes. Returns them with those of the queries that it
  // uses.
  int64_t AddPlanningBytes(const std::string& query, const std::set<std::string>& used, int64_t bytes);

 private:
  std::string AddressOf(const Location& place) const;

  Session& session_;
  const RunRequest& request_;
  Sites sites_;
  std::mutex mutex_;
  std::map<std::string, int64_t> planning_bytes_;
};

}  // namespace pqflow
