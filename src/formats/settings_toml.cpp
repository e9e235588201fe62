#include "formats/settings_toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "formats/ids.hpp"

namespace headcount {
namespace {

tl::unexpected<Problem> toml_too_deep() {
  return refuse("not_toml", fmt::format("the TOML is nested more than {} deep", kMaxJsonDepth));
}

/// The place after the string or comment that starts at `at`.
std::size_t past_string_or_comment(std::string_view text, std::size_t at) {
  const char mark = text[at];
  if (mark == '#') return text.find('\n', at);
  const std::string three(3, mark);
  const std::string_view quotes =
      std::string_view{three}.substr(0, text.substr(at).starts_with(three) ? 3 : 1);
  for (at += quotes.size(); at < text.size(); at += mark == '"' && text[at] == '\\' ? 2 : 1) {
    // A string in three quotes may end with quotes of its own.
    if (text.substr(at).starts_with(quotes))
      return quotes.size() == 1 ? at + 1 : text.find_first_not_of(mark, at);
  }
  return at;
}

/// toml++ limits how deep brackets go, but a key of very many parts overflows its stack.
Result<void> check_keys(std::string_view text) {
  std::size_t dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char next = text[at];
    if (next == '=' || next == ',' || next == '\n') dots = 0;
    if (next == '.' && ++dots > kMaxJsonDepth) return toml_too_deep();
    at = next == '"' || next == '\'' || next == '#' ? past_string_or_comment(text, at) : at + 1;
  }
  return {};
}

Result<json::value> json_of(const toml::node& node, std::size_t depth) {
  if (!node.is_value() && depth > kMaxJsonDepth) return toml_too_deep();
  if (const toml::table* table = node.as_table()) {
    json::object object;
    for (const auto& [key, value] : *table) {
      if (auto read = store(object[key.str()], json_of(value, depth + 1)); !read) return refuse(read.error());
    }
    return object;
  }
  if (const toml::array* items = node.as_array()) {
    json::array array;
    for (const toml::node& item : *items) {
      if (auto read = store(array.emplace_back(nullptr), json_of(item, depth + 1)); !read)
        return refuse(read.error());
    }
    return array;
  }
  if (const auto* text = node.as_string()) return json::value(text->get());
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* number = node.as_floating_point(); number && std::isfinite(number->get()))
    return number->get();
  // JSON has no dates, times, inf or nan.
  std::ostringstream written;
  written << toml::toml_formatter{node};
  return json::value(written.str());
}

}  // namespace

Result<json::value> parse_toml(std::string_view text) {
  try {
    return check_keys(text).and_then([&] { return json_of(toml::parse(text), 1); });
  } catch (const toml::parse_error& error) {
    return refuse("not_toml", fmt::format("not TOML: line {}: {}", error.source().begin.line,
                                          printable(error.description())));
  }
}

}  // namespace headcount
