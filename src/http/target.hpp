#pragma once

#include <string>
#include <vector>

#include "counting/problem.hpp"

namespace headcount::http {

/// A request's path and query, with their percent escapes decoded.
struct Target {
  std::vector<std::string> path;
  std::vector<std::pair<std::string, std::string>> query;
};

/// Also accepts unescaped UTF-8, as curl sends it. A trailing slash is ignored.
Result<Target> parse_target(std::string_view target);

/// Escapes text for one segment of a path.
std::string percent_encoded(std::string_view text);

}  // namespace headcount::http
