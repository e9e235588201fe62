#include "formats/html.hpp"

#include <absl/strings/str_replace.h>

#include "formats/ids.hpp"

namespace headcount {

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(
      printable(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

}  // namespace headcount
