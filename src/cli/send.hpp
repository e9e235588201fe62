#pragma once

#include <string>
#include <vector>

#include "cli/server_flags.hpp"

namespace headcount {

struct SendOptions {
  ServerFlags server;
  std::vector<std::string> words;  ///< Such as "in ann"; or JSON; or "-".
  std::string zone, device, at;
  bool card = false;
  bool correction = false;
};

/// Returns the exit status.
int run_send(const SendOptions& options);

}  // namespace headcount
