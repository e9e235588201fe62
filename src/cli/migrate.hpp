#pragma once

#include <string>

namespace headcount {

struct MigrateOptions {
  std::string from;
  std::string to;
};

/// Copies a whole database into a new one, and returns the exit status.
int run_migrate(const MigrateOptions& options);

}  // namespace headcount
