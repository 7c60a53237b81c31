#include "dataflow/spread/fetched_rows.h"

#include "dataflow/spread/wire.h"
#include "table/stages.h"

namespace pqflow {
namespace {

// Each fetch passes through the memory of Spark's driver.
constexpr size_t kWindowBytes = size_t{32} << 20;

struct Window {
  std::vector<size_t> partitions;
  size_t bytes = 0;
  std::vector<size_t> rows;  // Of each block.
};

Reader ReadWindow(SpreadRun& run, size_t stage, const Window& window) {
  Context& context = run.context();
  const std::vector<std::string> blocks = run.cluster().Fetch(stage, window.partitions, *context.cancelled);
  context.CheckCancelled();
  if (ActivityScope* meter = ActivityScope::Current()) meter->SkipTime();
  std::vector<Batch> batches;
  std::vector<size_t> rows;
  for (const std::string& block : blocks) {
    rows.push_back(0);
    for (Batch& batch : Unpack<std::vector<Batch>>(run.sites(), &context, block))
      rows.back() += batches.emplace_back(std::move(batch)).rows;
  }
  if (rows != window.rows) {
    throw DefinitionFault(
        "A task that was run again, after its executor was lost, gave other rows than before.",
        "Run the dataflow again, while its sources do not change.");
  }
  return ReadBatches(context, std::move(batches));
}

}  // namespace

std::vector<size_t> PartitionsForDriver(const std::vector<Blocks::Size>& blocks, size_t task) {
  size_t all = 0;
  for (const Blocks::Size& block : blocks) all += block.bytes;
  const size_t each = std::max(kWindowBytes, 1 + all / kPartitionsPerTask);
  std::vector<size_t> partitions;
  partitions.reserve(blocks.size());
  size_t before = 0;
  for (const Blocks::Size& block : blocks)
    partitions.push_back(task * kPartitionsPerTask + std::exchange(before, before + block.bytes) / each);
  return partitions;
}

Pieces FetchRows(SpreadRun& run, size_t stage, const std::vector<TaskReport>& reports) {
  std::vector<Window> windows;
  Pieces end = PiecesByIndex(0, nullptr);
  for (size_t task = 0; task < reports.size(); ++task) {
    const TaskReport& report = reports[task];
    const std::vector<size_t> partitions = PartitionsForDriver(report.blocks, task);
    for (size_t number = 0; number < report.blocks.size(); ++number) {
      if (number == 0 || partitions[number] != partitions[number - 1]) {
        if (windows.empty() || windows.back().bytes >= kWindowBytes / 2) windows.emplace_back();
        windows.back().partitions.push_back(partitions[number]);
      }
      windows.back().bytes += report.blocks[number].bytes;
      windows.back().rows.push_back(report.blocks[number].rows);
    }
    if (!report.failure) continue;
    end =
        PiecesByIndex(1, [failure = report.failure, is_fault = report.is_fault](size_t /*index*/) -> Reader {
          ThrowFailure(failure, is_fault);
        });
    break;
  }
  const size_t count = windows.size();
  const auto open = [&run, stage, windows = std::move(windows)](size_t index) {
    return ReadWindow(run, stage, windows[index]);
  };
  return Chain(PiecesByIndex(count, open), std::move(end));
}

void ThrowFailure(const Error& failure, bool is_fault) {
  if (is_fault) throw Fault{failure};
  throw Error(failure);
}

}  // namespace pqflow
