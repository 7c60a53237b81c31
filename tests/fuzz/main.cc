// fuzz/main.cc: `pqfuzz TARGET [libFuzzer's arguments]`.
#include <csignal>
#include <cstdio>

#include "dataflow/failure.h"
#include "fuzz/targets.h"

extern "C" int LLVMFuzzerRunDriver(int* count, char*** arguments, int (*test)(const uint8_t*, size_t));

namespace pqflow {
namespace {

std::function<void(std::string_view)> target;

int Test(const uint8_t* bytes, size_t size) {
  try {
    target({reinterpret_cast<const char*>(bytes), size});
  } catch (const Error& error) {
    error.Describe();
  } catch (const Fault& fault) {
    fault.error.Describe();
  }
  return 0;
}

// libFuzzer times an input only if its alarm reaches the thread that runs it.
void MaskAlarm(int how) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(how, &alarm, nullptr);
}

}  // namespace
}  // namespace pqflow

int main(int count, char** arguments) {
  using namespace pqflow;
  if (count < 2 || !FuzzTargets().contains(arguments[1])) {
    for (const auto& [name, function] : FuzzTargets()) std::puts(name.data());
    return 2;
  }
  target = FuzzTargets().at(arguments[1]);
  arguments[1] = arguments[0];
  ++arguments;
  --count;
  int status = 0;
  MaskAlarm(SIG_BLOCK);
  RunGuarded([&] {
    MaskAlarm(SIG_UNBLOCK);
    status = LLVMFuzzerRunDriver(&count, &arguments, Test);
  });
  return status;
}
