// python/src/bridge.h: what all the bindings of pqflow._engine share.
//
// A Failure or a UsageError that leaves a bound function becomes pqflow.Error or pqflow.UsageError.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "cli/command_line.h"

namespace pqflow::python {

namespace nb = nanobind;

// From the words of a command line, without the program's name, as pqflow._options.words makes them.
Command ParseWords(const std::vector<std::string>& words);

// Applies a pqflow.fabric.OneLake, which must outlive the options, or None.
void UseOneLake(nb::handle onelake, Options& options);

// Runs `work` on another thread, and waits for it without the GIL. A few times a second it runs Python's
// signal handlers and `tick`. If they raise, it sets `cancelled`, and raises the same once the work has
// stopped.
void RunInterruptibly(std::atomic<bool>& cancelled, const std::function<void()>& work,
                      const std::function<void()>& tick = {});

// Bytes that are not UTF-8, as in some file names, become U+FFFD.
nb::str ToStr(std::string_view text);

void TranslateExceptions();
void BindSpark(nb::module_& module);

}  // namespace pqflow::python
