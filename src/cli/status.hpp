#pragma once

#include <cstddef>
#include <string>

#include "cli/server_flags.hpp"

namespace headcount {

struct StatusOptions {
  ServerFlags server;
  std::string zone;
  std::size_t changes = 0;  ///< After so many, `watch` ends; 0 for never.
};

// Each returns the exit status.

int run_status(const StatusOptions& options);
/// Outlasts a restart of the server.
int run_watch(const StatusOptions& options);

}  // namespace headcount
