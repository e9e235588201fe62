#include "formats/settings_toml.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <sstream>

namespace headcount {

Result<json::value> parse_toml(std::string_view text) {
  try {
    const toml::table table = toml::parse(text);
    std::ostringstream as_json;
    as_json << toml::json_formatter{table};
    return parse_json(as_json.view());
  } catch (const toml::parse_error& error) {
    return refuse("not_toml",
                  fmt::format("not TOML: line {}: {}", error.source().begin.line, error.description()));
  }
}

}  // namespace headcount
