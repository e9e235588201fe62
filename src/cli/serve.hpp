#pragma once

#include "cli/serve_options.hpp"

namespace headcount {

/// Serves until SIGTERM or SIGINT, and returns the exit status.
int run_serve(ServeOptions options);

}  // namespace headcount
