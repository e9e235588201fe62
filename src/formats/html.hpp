#pragma once

#include <string>
#include <string_view>

namespace headcount {

/// Escapes users' text for the inside of an element or a quoted attribute, in HTML or SVG.
std::string html_text(std::string_view text);

}  // namespace headcount
