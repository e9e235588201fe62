#pragma once

#include <string_view>

#include "formats/json.hpp"

namespace headcount {

/// A TOML document as the JSON with the same keys, for read_settings. A refusal names the line.
Result<json::value> parse_toml(std::string_view text);

}  // namespace headcount
