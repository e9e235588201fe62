#pragma once

#include <string_view>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

/// All that a client's URL and options say.
struct Config : ClientOptions {
  std::vector<Address> seeds;
  std::string primary_name;  ///< Empty unless the seeds are Sentinels.
  int database = 0;
  bool tls = false;

  bool uses_sentinel() const { return !primary_name.empty(); }
};

/// Throws BadOption, whose message never quotes the URL, since that may hold a password.
Config read_config(std::string_view url, ClientOptions options);

void check_prefix(std::string_view prefix);

}  // namespace redkit
