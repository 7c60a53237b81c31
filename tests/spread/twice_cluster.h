// spread/twice_cluster.h: a cluster in this process that runs every task twice, as speculation would.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>

#include "dataflow/spread/task.h"

namespace pqflow {

// The driver gets the first attempt's report, and later stages get the second's blocks, last first.
class TwiceCluster final : public Cluster {
 public:
  TwiceCluster() { settings.task_bytes = 1; }

  // Called with 0 before a stage's first attempts, with 1 before its second ones, and with 2 after those.
  std::function<void(int)> at_turn = [](int /*turn*/) {};
  size_t stages() const { return sent_.size(); }

  StageResult Run(const Stage& stage, const std::atomic<bool>& /*stopping*/) override {
    const std::lock_guard lock(mutex_);
    StageResult result{sent_.size()};
    sent_.emplace_back();
    for (int turn = 0; turn < 2; ++turn) {
      at_turn(turn);
      sent_.back().clear();
      for (const size_t number : stage.chosen) {
        std::string report = Attempt(stage, number);
        if (turn == 0) result.reports.push_back(std::move(report));
      }
    }
    at_turn(2);
    return result;
  }

  std::vector<std::string> Fetch(size_t stage, const std::vector<size_t>& partitions,
                                 const std::atomic<bool>& /*stopping*/) override {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> blocks;
    for (const auto& [key, bytes] : sent_[stage]) {
      if (std::ranges::contains(partitions, std::get<0>(key))) blocks.push_back(bytes);
    }
    return blocks;
  }

 private:
  using Sent = std::map<std::tuple<size_t, size_t, size_t>, std::string>;

  std::string Attempt(const Stage& stage, size_t number) {
    Task task(stage.job, stage.secrets, number);
    if (stage.input) {
      std::for_each(sent_[*stage.input].rbegin(), sent_[*stage.input].rend(), [&](const auto& block) {
        const auto& [partition, sender, order] = block.first;
        if (partition == number) task.Receive(sender, order, block.second);
      });
    }
    std::string report = task.Run();
    while (std::optional<Task::Block> block = task.NextBlock())
      sent_.back()[{block->partition, number, block->number}] = std::move(block->bytes);
    return report;
  }

  std::mutex mutex_;
  std::vector<Sent> sent_;
};

}  // namespace pqflow
