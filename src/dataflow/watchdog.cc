#include "dataflow/watchdog.h"

#include <chrono>
#include <condition_variable>

#include "dataflow/display.h"
#include "dataflow/memory_size.h"
#include "value/activity.h"

namespace pqflow {
namespace {

constexpr std::chrono::milliseconds kInterval{10};
constexpr double kSecondsToStop = 5;

Error TimedOut(double seconds) {
  return Error("pqflow.Timeout", Format("The work took longer than the limit of {} s.", seconds))
      .WithHint("Raise --timeout, unless a query loops without an end.");
}

Error OutOfMemory(size_t used) {
  return Error(kOutOfMemoryReason, Format("The evaluation ran out of memory, after taking {}.",
                                          ByteSize(static_cast<int64_t>(used))))
      .WithHint(kOutOfMemoryHint);
}

}  // namespace

Watchdog::Watchdog(const Options& options)
    : stopping_(options.cancelled != nullptr && *options.cancelled),
      thread_([this, options](const std::stop_token& done) { Watch(done, options); }) {}

Error Watchdog::overrun() const {
  const std::lock_guard lock(mutex_);
  return overrun_;
}

void Watchdog::Watch(const std::stop_token& done, const Options& options) {
  const double start = SteadySeconds();
  double stopped_at = 0;
  MemoryGauge gauge;
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, done, kInterval, [&] { return done.stop_requested(); })) {
    const double now = SteadySeconds();
    const MemoryGauge::Level memory = gauge.Read();
    if (!overrun_) {
      if (memory != MemoryGauge::Level::kEnough) overrun_ = OutOfMemory(gauge.used());
      if (options.timeout_seconds && now - start > *options.timeout_seconds)
        overrun_ = TimedOut(*options.timeout_seconds);
      stopped_at = now;
    }
    if (overrun_ || (options.cancelled != nullptr && *options.cancelled)) stopping_ = true;
    const bool stuck = memory == MemoryGauge::Level::kNearlyGone || now - stopped_at > kSecondsToStop;
    if (overrun_ && stuck && options.on_stuck) options.on_stuck(overrun_.Describe());
  }
}

}  // namespace pqflow
