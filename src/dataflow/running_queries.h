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
};

class RunningQueries {
 public:
  // As RunRequest::on_query.
  void operator()(const std::string& query, const Progress* progress) {
    const std::lock_guard lock(mutex_);
    running_.erase(query);
    if (progress != nullptr) running_.emplace(query, progress);
  }

  std::vector<QueryProgress> Now() const {
    const std::lock_guard lock(mutex_);
    std::vector<QueryProgress> queries;
    queries.reserve(running_.size());
    for (const auto& [name, progress] : running_)
      queries.push_back({name, progress->rows, progress->pieces_done, progress->pieces_known});
    return queries;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, const Progress*> running_;
};

}  // namespace pqflow
