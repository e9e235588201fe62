#pragma once

#include <string>
#include <vector>

#include "cli/server_flags.hpp"

namespace headcount {

struct TokenOptions {
  ServerFlags server;
  std::string person;
  std::vector<std::string> zones;
  bool members = false;
  std::string data;
  std::string ttl = "15m";
  bool secret = false;
};

/// `headcount token`. Returns the exit status.
int run_token(const TokenOptions& options);

}  // namespace headcount
