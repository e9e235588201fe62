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

/// Takes UTF-8 that is not escaped too, as curl sends it. A slash at the end is ignored.
Result<Target> parse_target(std::string_view target);

}  // namespace headcount::http
