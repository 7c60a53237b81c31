#include "eval/garbled_text.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <mutex>

namespace pqflow {
namespace {

constexpr UChar32 kReplacement = 0xFFFD;

// Zero for ASCII, and at the end.
UChar32 NextFolded(std::string_view text, size_t& at) {
  UChar32 character = 0;
  if (at < text.size()) U8_NEXT(text.data(), at, text.size(), character);
  return character < 0x80 ? 0 : u_foldCase(character, U_FOLD_CASE_DEFAULT);
}

UChar32 FirstOf(std::string_view text) {
  size_t at = 0;
  UChar32 character = 0;
  U8_NEXT(text.data(), at, text.size(), character);
  return character;
}

}  // namespace

void GarbledText::Add(std::string_view sign, const Error& cause) {
  size_t at = 0;
  const UChar32 first = NextFolded(sign, at);
  const UChar32 second = first == kReplacement ? 0 : NextFolded(sign, at);
  const std::unique_lock lock(mutex_);
  causes_[{first, second}].emplace(cause->file, cause);
  // Trimming or cleaning takes a blank or a control away, and leaves the first character, in its own case.
  if (u_isUWhiteSpace(second) != 0 || (second != 0 && u_iscntrl(second) != 0))
    causes_[{0, FirstOf(sign)}].emplace(cause->file, cause);
  any_.store(true, std::memory_order_release);
}

Error GarbledText::Find(std::string_view text, const std::string& file) const {
  const std::shared_lock lock(mutex_);
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const UChar32 first = NextFolded(text, at);
    if (first == 0) continue;
    size_t after = at;
    const UChar32 second = first == kReplacement ? 0 : NextFolded(text, after);
    auto found = causes_.find({first, second});
    if (found == causes_.end() && second == 0) found = causes_.find({0, FirstOf(rest)});
    if (found == causes_.end()) continue;
    const auto own = found->second.find(file);
    return (own != found->second.end() ? own : found->second.begin())->second;
  }
  return {};
}

GarbledText::Causes GarbledText::causes() const {
  const std::shared_lock lock(mutex_);
  return causes_;
}

void GarbledText::Merge(const Causes& causes) {
  const std::unique_lock lock(mutex_);
  for (const auto& [sign, files] : causes) causes_[sign].insert(files.begin(), files.end());
  any_.store(!causes_.empty(), std::memory_order_release);
}

bool GarbledText::WasExamined(const std::string& key) const {
  const std::shared_lock lock(mutex_);
  return examined_.contains(key);
}

void GarbledText::NoteExamined(const std::string& key) {
  const std::unique_lock lock(mutex_);
  examined_.insert(key);
}

}  // namespace pqflow
