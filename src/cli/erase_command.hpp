#pragma once

#include <string>

#include "cli/server_flags.hpp"

namespace headcount {

struct EraseOptions {
  ServerFlags server;
  std::string person;
  bool all_sites = false;
};

/// `headcount erase`. Returns the exit status.
int run_erase(const EraseOptions& options);

}  // namespace headcount
