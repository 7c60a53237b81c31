// dataflow/running_queries.h: how far each query of a run has come, for any thread to look at.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "value/activity.h"

namespace pqflow {

struct QueryProgress {
  std::string name;
  int64_t rows = 0, pieces_done = 0, pieces_known = 0;
  double seconds = 0;  // Since it started.
};

class RunningQueries {
 public:
  // As RunRequest::on_query.
  void operator()(const std::string& query, const Progress* progress) {
    const std::lock_guard lock(mutex_);
    running_.erase(query);
    if (progress != nullptr) running_.try_emplace(query, progress, SteadySeconds());
  }

  std::vector<QueryProgress> Now() const {
    const std::lock_guard lock(mutex_);
    std::vector<QueryProgress> queries;
    queries.reserve(running_.size());
    const double now = SteadySeconds();
    for (const auto& [name, query] : running_) {
      const auto& [progress, start] = query;
      queries.push_back({name, progress->rows, progress->pieces_done, progress->pieces_known, now - start});
    }
    return queries;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::pair<const Progress*, double>> running_;  // With when each started.
};

}  // namespace pqflow
