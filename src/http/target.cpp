#include "http/target.hpp"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace headcount::http {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string decode(std::string_view text, bool plus_is_space) {
  if (std::ranges::none_of(text, [](char c) { return c == '%' || c == '+'; })) return std::string(text);
  boost::urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return boost::urls::pct_string_view(text).decode(options);
}

}  // namespace

Result<Target> parse_target(std::string_view target) {
  for (std::size_t at = target.find('%'); at != std::string_view::npos; at = target.find('%', at + 1)) {
    const std::string_view digits = target.substr(at + 1, 2);
    if (std::ranges::count_if(digits, [](unsigned char digit) { return std::isxdigit(digit); }) != 2) {
      return refuse("bad_url",
                    "a % in the URL is not followed by two hexadecimal digits; write a % itself as %25");
    }
  }
  std::string_view path = take_until(target, '?');
  if (!path.starts_with('/')) return refuse("bad_url", "the path must start with /");
  path.remove_prefix(1);

  Target parsed;
  parsed.path.reserve(6);
  while (!path.empty()) parsed.path.push_back(decode(take_until(path, '/'), false));
  while (!target.empty()) {
    std::string_view value = take_until(target, '&');
    const std::string_view name = take_until(value, '=');
    if (!name.empty()) parsed.query.emplace_back(decode(name, true), decode(value, true));
  }
  return parsed;
}

std::string percent_encoded(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

}  // namespace headcount::http
