// delta/log_json.h: the log's JSON. For this layer's source files only, since it is slow to compile.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "storage/store.h"

namespace pqflow::delta {

using Json = nlohmann::json;

// Throws a Json::exception, or an M error if it is nested too deeply.
Json Parse(std::string_view text);
std::string Dump(const Json& json);
// Calls `visit` for each action of a commit or a JSON checkpoint. Throws as Parse does.
void ReadActions(const Location& file,
                 const std::function<void(const std::string& kind, const Json& action)>& visit);

struct LoggedFile;
// From an `add` or a `remove` action.
LoggedFile ParseFile(const Json& action, const char* time_field);

// Writers spell an absent field as null, or leave it out.
const Json* Find(const Json& object, const char* name);

// Throws an M error for any other value, which a plain conversion would cut short or wrap round.
int64_t WholeNumber(const Json& json, int64_t most = INT64_MAX / 2);
inline int SmallNumber(const Json& json) { return static_cast<int>(WholeNumber(json, INT32_MAX / 2)); }

template <class T>
T Optional(const Json& object, const char* name) {
  const Json* found = Find(object, name);
  if constexpr (std::is_same_v<T, int64_t>) {
    return found != nullptr ? WholeNumber(*found) : 0;
  } else {
    return found != nullptr ? found->get<T>() : T();
  }
}

}  // namespace pqflow::delta
