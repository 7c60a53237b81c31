#include "eval/context.h"

#include <chrono>
#include <map>
#include <mutex>

#include "eval/loss_report.h"

namespace pqflow {
namespace {

int64_t NowUtcTicks() {
  using Ticks = std::chrono::duration<int64_t, std::ratio<1, kTicksPerSecond>>;
  return kUnixEpochTicks +
         std::chrono::duration_cast<Ticks>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

struct Context::Store {
  std::mutex mutex;
  std::vector<Ref<const Object>> kept;
  std::map<std::string, Lazy> remembered;
  std::vector<std::function<void()>> at_end;
};

Context::Context(const Culture& culture, EngineSettings settings, std::optional<int64_t> now_utc_ticks)
    : settings(settings),
      losses(std::make_unique<LossReport>()),
      locale{&culture, now_utc_ticks.value_or(NowUtcTicks()), losses.get()},
      store_(std::make_unique<Store>()) {}

Context::~Context() {
  for (const auto& action : store_->at_end) action();
}

Value Context::Remember(const std::string& key, std::function<Value()> work) {
  Lazy outcome;
  {
    const std::lock_guard lock(store_->mutex);
    outcome = store_->remembered.try_emplace(key, Defer(std::move(work))).first->second;
  }
  return outcome.Force();
}

void Context::Keep(Ref<const Object> object) {
  const std::lock_guard lock(store_->mutex);
  store_->kept.push_back(std::move(object));
}

void Context::AtEnd(std::function<void()> action) {
  const std::lock_guard lock(store_->mutex);
  store_->at_end.push_back(std::move(action));
}

void Context::ThrowCancelled() { throw Fault{Error("pqflow.Cancelled", "The run was cancelled.")}; }

}  // namespace pqflow
