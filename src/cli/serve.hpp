#pragma once

#include <string>

namespace headcount {

struct ServeOptions {
  std::string listen = "127.0.0.1:8080";
  std::string db = "headcount.db";
  std::string redis;
  std::string rate_limit;
  std::string timezone;
  std::string log_level = "info";
};

/// Serves until SIGTERM or SIGINT, and returns the exit status.
int run_serve(const ServeOptions& options);

}  // namespace headcount
