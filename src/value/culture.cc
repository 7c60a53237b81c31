// value/culture.cc: finds cultures by name, and loads their symbols on first use.
#include "value/culture.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <unicode/uenum.h>
#include <unicode/uloc.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "value/date_symbols.h"
#include "value/number_symbols.h"
#include "value/per_thread.h"

namespace pqflow {
namespace {

// Quicker to read than std::call_once, which matters when every row asks.
template <class T>
class LoadedOnce {
 public:
  template <class Load>
  const T& Get(const Load& load) {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!ready_.load(std::memory_order_relaxed)) value_ = load();
      ready_.store(true, std::memory_order_release);
    }
    return value_;
  }

 private:
  std::atomic<bool> ready_{false};
  std::mutex mutex_;
  T value_;
};

std::string IcuName(std::string name) {
  std::replace(name.begin(), name.end(), '-', '_');
  return name.empty() ? "root" : name;
}

class NamedCulture final : public Culture {
 public:
  explicit NamedCulture(const std::string& name) : name_(name), icu_name_(IcuName(name)) {}

  const std::string& name() const override { return name_; }
  const std::string& icu_name() const override { return icu_name_; }
  const NumberSymbols& numbers() const override {
    return numbers_.Get([&] { return LoadNumberSymbols(icu_name_); });
  }
  const DateSymbols& dates() const override {
    return dates_.Get([&] { return LoadDateSymbols(*this); });
  }

 private:
  std::string name_;
  std::string icu_name_;
  mutable LoadedOnce<NumberSymbols> numbers_;
  mutable LoadedOnce<DateSymbols> dates_;
};

// language[-Script][-REGION] in its usual letter case; nothing if `name` has another shape.
std::optional<std::string> CanonicalName(std::string_view name) {
  std::string canonical;
  bool has_script = false;
  bool has_region = false;
  for (size_t begin = 0, end = 0; end < name.size(); begin = end + 1) {
    end = std::min(name.find_first_of("-_", begin), name.size());
    std::string part = absl::AsciiStrToLower(name.substr(begin, end - begin));
    const bool letters = std::all_of(part.begin(), part.end(), absl::ascii_isalpha);
    const bool digits = std::all_of(part.begin(), part.end(), absl::ascii_isdigit);
    if (begin == 0) {
      if (!letters || part.size() < 2 || part.size() > 3) return std::nullopt;
    } else if (letters && part.size() == 4 && !has_script && !has_region) {
      part[0] = absl::ascii_toupper(part[0]);
      has_script = true;
    } else if (((letters && part.size() == 2) || (digits && part.size() == 3)) && !has_region) {
      absl::AsciiStrToUpper(&part);
      has_region = true;
    } else {
      return std::nullopt;
    }
    canonical += begin == 0 ? part : "-" + part;
  }
  return canonical;
}

// For a language that it lacks, ICU would quietly use the host's.
bool KnowsLanguage(const std::string& name) {
  const std::string language = name.substr(0, name.find('-'));
  if (language.empty() || language == "en") return true;
  UErrorCode status = U_ZERO_ERROR;
  // Opening its bundle to find out would cut "nb" off from its parent's data, for the whole process.
  const icu::LocalUEnumerationPointer known(
      uloc_openAvailableByType(ULOC_AVAILABLE_WITH_LEGACY_ALIASES, &status));
  while (const char* locale = uenum_next(known.getAlias(), nullptr, &status)) {
    if (language == locale) return true;
  }
  return false;
}

const Culture* Intern(const std::string& name) {
  static std::mutex mutex;
  static auto& cultures = *new absl::flat_hash_map<std::string, std::unique_ptr<NamedCulture>>;
  const std::lock_guard lock(mutex);
  if (const auto found = cultures.find(name); found != cultures.end()) return found->second.get();
  if (!KnowsLanguage(name)) return nullptr;
  return (cultures[name] = std::make_unique<NamedCulture>(name)).get();
}

}  // namespace

Outcome<const Culture*> Culture::Find(std::string_view name) {
  // A column's rows nearly always name the same culture.
  static PQFLOW_THREAD_LOCAL const Culture* last = nullptr;
  if (last != nullptr && last->name() == name) return last;
  const std::optional<std::string> canonical = CanonicalName(name);
  const Culture* culture = canonical ? Intern(*canonical) : nullptr;
  if (culture == nullptr) {
    return ExpressionError(Format("The culture '{}' isn't supported.", name), name)
        .WithHint(R"(Name a language and a region, such as "en-US" or "de-DE".)");
  }
  return last = culture;
}

const Culture& InvariantCulture() {
  static const Culture& invariant = *Intern("");
  return invariant;
}

Outcome<Locale> Locale::With(const Value& culture_name) const {
  if (culture_name.IsNull()) return *this;
  if (!culture_name.Is(Kind::kText)) return CannotConvert(culture_name, "Text");
  const Outcome<const Culture*> found = Culture::Find(culture_name.AsText());
  if (!found.ok()) return found.error();
  return Locale{*found, now_utc_ticks, misreads};
}

}  // namespace pqflow
