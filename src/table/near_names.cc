#include "table/near_names.h"

#include <unicode/uchar.h>

#include "value/text.h"

namespace pqflow {

std::u16string WithoutCaseOrSpaces(const std::string& name) {
  std::u16string key;
  for (const char16_t unit : ToUtf16(name)) {
    if (u_isUWhiteSpace(unit) == 0 && unit != u'\uFEFF')
      key += static_cast<char16_t>(u_foldCase(unit, U_FOLD_CASE_DEFAULT));
  }
  return key;
}

}  // namespace pqflow
