// eval/garbled_text.h: what files that were read in the wrong encoding have put into text, so that an output
// can be searched for it. Any thread may call it.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "value/error.h"

namespace pqflow {

class GarbledText {
 public:
  using Sign = std::pair<int32_t, int32_t>;                     // Its first two characters, folded.
  using Causes = std::map<Sign, std::map<std::string, Error>>;  // Then by file.

  bool empty() const { return !any_.load(std::memory_order_acquire); }
  // `sign` is what one character became: U+FFFD, or several characters. `cause` names the file.
  void Add(std::string_view sign, const Error& cause);
  // The cause of the first sign in `text`, in any letter case; that in `file` if there is one.
  Error Find(std::string_view text, const std::string& file) const;

  // For passing them from one process to another.
  Causes causes() const;
  void Merge(const Causes& causes);

  // For examining each file once.
  bool WasExamined(const std::string& key) const;
  void NoteExamined(const std::string& key);

 private:
  std::atomic<bool> any_ = false;
  mutable std::shared_mutex mutex_;
  Causes causes_;
  std::set<std::string> examined_;
};

}  // namespace pqflow
