#pragma once

#include <string>
#include <vector>

#include "cli/reading_flags.hpp"
#include "cli/server_flags.hpp"

namespace headcount {

/// An empty string is a flag that was not given.
struct ReportOptions {
  ReadingFlags reading;
  std::string settings_path;
  std::string timezone;
  std::string by;
  std::string from, to, range;
  std::vector<std::string> at;
  std::string format;
  ServerFlags server{.url = ""};
  bool open_only = false;
};

/// `headcount report`. Returns the exit status.
int run_report(const ReportOptions& options);

}  // namespace headcount
