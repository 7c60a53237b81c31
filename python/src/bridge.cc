#include "bridge.h"

#include <nanobind/stl/string.h>

#include <chrono>
#include <future>

#include "dataflow/failure.h"
#include "storage/network/secrets.h"

namespace pqflow::python {
namespace {

constexpr std::chrono::milliseconds kBetweenTicks(50);

template <class... Arguments>
void Raise(const char* kind, Arguments&&... arguments) {
  const nb::object type = nb::module_::import_("pqflow.errors").attr(kind);
  PyErr_SetObject(type.ptr(), type(std::forward<Arguments>(arguments)...).ptr());
}

bool EndsSoon(const std::future<void>& work) {
  const nb::gil_scoped_release released;
  return work.wait_for(kBetweenTicks) == std::future_status::ready;
}

std::string TokenFor(nb::handle onelake) {
  const nb::gil_scoped_acquire acquired;
  try {
    return nb::cast<std::string>(onelake.attr("token")());
  } catch (const nb::python_error& problem) {
    throw Fault{Error(kMissingCredentialReason, Format("notebookutils gave no token for OneLake: {}",
                                                       nb::repr(problem.value()).c_str()))};
  }
}

}  // namespace

Command ParseWords(const std::vector<std::string>& words) {
  std::vector<const char*> arguments = {"pqflow"};
  for (const std::string& word : words) {
    if (word.contains('\0')) throw UsageError("An option or a path holds a NUL character.");
    arguments.push_back(word.c_str());
  }
  std::optional<Command> command = ParseCommandLine(static_cast<int>(arguments.size()), arguments.data());
  if (!command) throw UsageError("With --help, nothing is run.");
  return std::move(*command);
}

void UseOneLake(nb::handle onelake, Options& options) {
  if (onelake.is_none()) return;
  const auto text = [&](const char* name) { return nb::cast<std::string>(onelake.attr(name)); };
  options.source_workspace = text("address");
  options.home_workspace_id = text("workspace_id");
  options.home_workspace_name = text("workspace_name");
  for (const auto& [from, to] : nb::cast<nb::dict>(onelake.attr("maps")))
    options.maps.emplace(options.maps.begin(), nb::cast<std::string>(from), nb::cast<std::string>(to),
                         /*is_default=*/true);
  Connection connection{.kind = CredentialKind::kBearer,
                        .secret = {.provider = [onelake] { return TokenFor(onelake); }},
                        .endpoint = text("endpoint")};
  if (!nb::cast<bool>(onelake.attr("writable")))
    connection.only_reads = R"(To write there with the notebook's identity, pass workspace="onelake".)";
  for (const char* name : {"address", "endpoint"}) {
    connection.address = text(name);
    options.network.connections.push_back(connection);
  }
}

void RunInterruptibly(std::atomic<bool>& cancelled, const std::function<void()>& work,
                      const std::function<void()>& tick) {
  std::future<void> outcome = std::async(std::launch::async, work);
  try {
    while (!EndsSoon(outcome)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (tick) tick();
    }
  } catch (...) {
    cancelled = true;
    const nb::gil_scoped_release released;
    outcome.wait();
    throw;
  }
  outcome.get();
}

nb::str ToStr(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void TranslateExceptions() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Failure& failure) {
      const FaultPlace& at = failure.place;
      Raise("Error", ToStr(failure.what()), ToStr(failure.reason), ToStr(failure.message),
            ToStr(failure.hint), ToStr(at.query), ToStr(at.step), ToStr(at.position), ToStr(at.file), at.line,
            ToStr(at.column));
    } catch (const UsageError& problem) {
      Raise("UsageError", ToStr(problem.what()));
    }
  });
}

}  // namespace pqflow::python
