#include "storage/deferred.h"

#include <dlfcn.h>
#include <unistd.h>

#include <future>
#include <mutex>
#include <string_view>
#include <thread>

#include "value/error.h"

namespace pqflow {
namespace {

constexpr int kFlags = RTLD_NOW | RTLD_LOCAL;

// The allocator in Arrow 25.0 crashes once the thread that loaded it has ended (apache/arrow#50471), and
// pyarrow may share it. If loading fails here, it is tried again, for the reason.
void LoadModuleOnLastingThread() {
  std::promise<void> tried;
  const std::future<void> outcome = tried.get_future();
  std::thread([tried = std::move(tried)]() mutable {
    dlopen(kDeferredModule, kFlags);
    tried.set_value();
    while (true) pause();
  }).detach();
  outcome.wait();
}

}  // namespace

void* LoadFunction(const char* library, const char* name) {
  static std::once_flag tried;
  if (library == std::string_view(kDeferredModule)) std::call_once(tried, LoadModuleOnLastingThread);
  void* handle = dlopen(library, kFlags);
  void* function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function != nullptr) return function;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it per thread.
  throw Fault{Error("DataSource.MissingClientLibrary", Format("We cannot load {}: {}", library, dlerror()))
                  .WithHint("Install it where pqflow's other libraries are.")};
}

}  // namespace pqflow
