#include "value/thread.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "value/activity.h"
#include "value/error.h"
#include "value/look_ahead.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

// Address space, not memory: room for a chain of a million lazy values, each of which needs the one before.
constexpr size_t kStackBytes = size_t{1} << 30;
#ifdef __SANITIZE_THREAD__
constexpr size_t kUsableStackBytes = size_t{3} << 20;  // ThreadSanitizer follows at most 65,536 frames.
#else
constexpr size_t kUsableStackBytes = kStackBytes - (size_t{16} << 20);
#endif

// A thread's identity. Its parent waits for it.
struct Task {
  const Task* parent = nullptr;
  uintptr_t stack_limit = 0;
};

constinit PQFLOW_THREAD_LOCAL Task this_task;

struct Launch {
  const std::function<void(size_t)>* work = nullptr;
  size_t index = 0;
  const Task* parent = nullptr;
  const Site* site = nullptr;
  Activity* activity = nullptr;
  std::exception_ptr failure;
  pthread_t thread{};
};

void* ThreadMain(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  this_task = {launch.parent, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kUsableStackBytes};
  const SiteScope scope(launch.site);
  try {
    const ActivityScope working(launch.activity);
    (*launch.work)(launch.index);
  } catch (...) {
    launch.failure = std::current_exception();
  }
  return nullptr;
}

std::mutex waiters_mutex;
std::map<const Task*, const Gate*> waiters;

bool IsWithin(const Task* task, const void* ancestor) {
  while (task != nullptr && task != ancestor) task = task->parent;
  return task != nullptr;
}

}  // namespace

void RunOnThreads(size_t count, const std::function<void(size_t)>& work) {
  EndAnyRehearsal();
  std::vector<Launch> launches(count);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  size_t started = 0;
  int refusal = 0;
  while (started < count && refusal == 0) {
    launches[started] = {&work, started, &this_task, CurrentSite(), CurrentActivity()};
    refusal = pthread_create(&launches[started].thread, &attributes, ThreadMain, &launches[started]);
    if (refusal == 0) ++started;
  }
  pthread_attr_destroy(&attributes);
  ActivityScope* const meter = ActivityScope::Current();
  if (meter != nullptr) meter->ChargeTime(CurrentSite());
  for (size_t index = 0; index < started; ++index) pthread_join(launches[index].thread, nullptr);
  if (meter != nullptr) meter->SkipTime();
  if (refusal != 0) {
    throw Fault{
        Error("pqflow.Resources", Format("A thread could not be started: {}.", std::strerror(refusal)))
            .WithHint("Each thread reserves 1 GB of address space. Lower --threads, or raise `ulimit -v`.")};
  }
  for (const Launch& launch : launches) {
    if (launch.failure) std::rethrow_exception(launch.failure);
  }
}

bool StackIsLow() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < this_task.stack_limit; }

void CheckStack() {
  if (StackIsLow()) ThrowStackOverflow();
}

void ThrowStackOverflow() {
  throw Fault{ExpressionError("Evaluation resulted in a stack overflow and cannot continue.")
                  .WithHint("Look for a function that calls itself with no condition to end it.")};
}

// A holder is held up by the gate that it waits at, and by those that the threads it started wait at.
bool Gate::WaitsForThisThread() const {
  std::vector<const Gate*> gates = {this};
  for (size_t next = 0; next < gates.size(); ++next) {
    const void* holder = gates[next]->holder_.load(std::memory_order_acquire);
    if (holder == nullptr) continue;
    if (IsWithin(&this_task, holder)) return true;
    for (const auto& [task, gate] : waiters) {
      if (IsWithin(task, holder) && !std::ranges::contains(gates, gate)) gates.push_back(gate);
    }
  }
  return false;
}

void Gate::Enter() {
  const void* nobody = nullptr;
  if (Rehearsal::current != nullptr && std::exchange(Rehearsal::current->thunk_gate, nullptr) != this)
    EndAnyRehearsal();
  if (holder_.compare_exchange_strong(nobody, &this_task, std::memory_order_acquire)) return;
  EndAnyRehearsal();
  for (auto pause = std::chrono::microseconds(5);;
       pause = std::min(pause * 2, std::chrono::microseconds(500))) {
    {
      const std::lock_guard lock(waiters_mutex);
      waiters.erase(&this_task);
      nobody = nullptr;
      if (holder_.compare_exchange_strong(nobody, &this_task, std::memory_order_acquire)) return;
      if (WaitsForThisThread()) throw CyclicReference();
      waiters[&this_task] = this;
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace pqflow
