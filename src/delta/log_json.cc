#include "delta/log_json.h"

#include <absl/strings/str_split.h>
#include <cmath>

#include "value/error.h"

namespace pqflow::delta {

Json Parse(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    constexpr int kMaxDepth = 500;
    if (depth > kMaxDepth) throw DataFormatError("it is nested too deeply");
    return true;
  });
}

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void ReadActions(const Location& file,
                 const std::function<void(const std::string& kind, const Json& action)>& visit) {
  const Ref<const Buffer> text = file.ReadAll();
  if (text->size() == 0) throw DataFormatError("it is empty");
  for (const std::string_view line : absl::StrSplit(text->view(), '\n', absl::SkipWhitespace())) {
    const Json actions = Parse(line);
    for (const auto& action : actions.items()) visit(action.key(), action.value());
  }
}

int64_t WholeNumber(const Json& json, int64_t most) {
  if (!json.is_number_integer() || std::abs(json.get<double>()) > static_cast<double>(most))
    throw DataFormatError(
        Format("{} stands where a whole number belongs", json.is_number() ? Dump(json) : json.type_name()));
  return json;
}

const Json* Find(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

}  // namespace pqflow::delta
