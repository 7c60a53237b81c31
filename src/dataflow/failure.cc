#include "dataflow/failure.h"

#include <new>

#include "dataflow/memory_size.h"
#include "eval/loss.h"
#include "storage/network/secrets.h"
#include "value/thread.h"

namespace pqflow {
namespace {

std::string TextOrEmpty(const Value& value) { return value.Is(Kind::kText) ? value.AsString() : ""; }

}  // namespace

Failure::Failure(const Error& error)
    : std::runtime_error(Secrets::Redact(error.Describe())),
      reason(TextOrEmpty(error->reason)),
      message(Secrets::Redact(TextOrEmpty(error->message))),
      hint(error->hint),
      plain(hint.empty() && error->file.empty() && error->excerpt.empty()),
      place{.file = error->file, .line = error->line, .column = error->column} {
  const Site* site = error->site;
  if (site == nullptr) return;
  place.query = site->query;
  place.step = site->step;
  if (site->source != nullptr) place.position = site->source->Describe(site->span.begin);
}

void RunGuarded(const std::function<void()>& work) {
  RunOnThreads(1, [&](size_t) {
    try {
      work();
    } catch (const Error& error) {
      if (error->misread) throw Failure(StopFor({{{LossRule::kWrongCulture, error}}}).error);
      throw Failure(error);
    } catch (const Fault& fault) {
      throw Failure(fault.error);
    } catch (const std::bad_alloc&) {
      throw Failure(
          Error(kOutOfMemoryReason, "The evaluation ran out of memory.").WithHint(kOutOfMemoryHint));
    }
  });
}

Fault DefinitionFault(std::string_view message, std::string hint) {
  return {Error("Dataflow.Error", message).WithHint(std::move(hint))};
}

}  // namespace pqflow
