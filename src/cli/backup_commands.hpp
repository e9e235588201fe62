#pragma once

// `headcount backup` and `headcount restore`. Each returns the exit status.

#include "cli/serve_options.hpp"

namespace headcount {

struct BackupOptions {
  ServeOptions server;
  std::string path;
};

int run_backup(const BackupOptions& options);
int run_restore(const BackupOptions& options);

}  // namespace headcount
