#pragma once

#include <cstdint>
#include <string>

namespace headcount {

struct DoctorOptions {
  std::string redis;  ///< A URL, which may hold a password.
  std::string monitor;
  std::int64_t scan_keys = 100'000;
  std::string format = "table";
};

/// `headcount doctor`. Returns the exit status.
int run_doctor(const DoctorOptions& options);

}  // namespace headcount
