// eval/context.h: everything that one run shares. It must outlive every value that it made.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eval/loss.h"
#include "value/culture.h"
#include "value/lazy.h"

namespace pqflow {

class Analysis;    // eval/analysis.h
class LossReport;  // eval/loss_report.h
class Host;        // library/host.h

// None of these changes a result.
struct EngineSettings {
  size_t threads = 1;
  bool partitioned = true;  // Off: pieces are read one after another.
  bool modern = true;       // Off: no column is pruned, and expressions are interpreted row by row.
  size_t batch_rows = 4096;
  size_t memory_bytes = size_t{2} << 30;  // Steps that are kept for later scans share a quarter of it.
};

// The names that M code can use without defining them.
class Globals {
 public:
  virtual ~Globals() = default;
  virtual const Lazy* Find(std::string_view name) = 0;  // Null if there is none.
  virtual std::vector<std::string> Names() const = 0;
};

class Context {
 public:
  // `now_utc_ticks` is the run's fixed time, which is by default the present.
  Context(const Culture& culture, EngineSettings settings, std::optional<int64_t> now_utc_ticks = {});
  Context(const Context&) = delete;
  ~Context();

  const EngineSettings settings;
  const std::unique_ptr<LossReport> losses;
  const Locale locale;
  // Set these before evaluating.
  std::unique_ptr<Globals> globals;
  Host* host = nullptr;
  Analysis* analysis = nullptr;
  const std::atomic<bool>* cancelled = nullptr;

  std::atomic<size_t> kept_bytes{0};  // Of the steps that are kept for later scans.

  // Throws a Fault once the run is cancelled. Call it in any loop that may run long without calling a
  // function.
  void CheckCancelled() const {
    if (cancelled != nullptr && cancelled->load(std::memory_order_relaxed)) ThrowCancelled();
  }
  // The locale for an optional culture argument. Throws for an unknown culture.
  Locale LocaleFor(const Value& culture_name) const { return locale.With(culture_name).OrThrow(); }

  // The outcome of `work` the first time that this run asked for `key`: for listings and other outside facts.
  Value Remember(const std::string& key, std::function<Value()> work);
  // Keeps `object` until the run ends.
  void Keep(Ref<const Object> object);
  // Runs `action` when the run ends: for breaking cycles of references.
  void AtEnd(std::function<void()> action);

  // Set once any code names a function such as Number.Random, whose calls must then all really happen.
  std::atomic<bool> mentions_volatile{false};

 private:
  struct Store;

  [[noreturn]] static void ThrowCancelled();

  std::unique_ptr<Store> store_;
};

}  // namespace pqflow
