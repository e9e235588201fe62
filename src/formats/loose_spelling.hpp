#pragma once

#include <absl/strings/ascii.h>

#include <string>
#include <string_view>

namespace headcount {

/// Returns an id in small letters and without leading zeros, which readers, spreadsheets and people spell in
/// different ways. It only finds candidates: ids are compared byte for byte.
inline std::string loose_spelling(std::string_view id) {
  while (id.size() > 1 && id.front() == '0') id.remove_prefix(1);
  return absl::AsciiStrToLower(std::string(id));
}

}  // namespace headcount
