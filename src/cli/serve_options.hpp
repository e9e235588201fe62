#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "counting/problem.hpp"

namespace headcount {

struct ServeOptions {
  std::string config;
  std::string listen = "127.0.0.1:8080";
  std::string db = "headcount.db";
  std::string redis;
  std::string rate_limit;
  std::string timezone;
  std::string log_level = "info";
  std::string profiles;
  std::vector<std::string> sources;
  std::vector<std::string> zkteco;
  bool demo = false;

  /// The keys that a flag or a variable gave, which win over the file's.
  std::set<std::string> given;
  /// The file's [[sources]], each with a `url`.
  std::vector<std::map<std::string, std::string, std::less<>>> source_tables;
};

/// One value of ServeOptions. `key` names it in the file; as a flag it is --like-this, and as a variable
/// HEADCOUNT_LIKE_THIS.
struct ServeSetting {
  const char* key;
  std::string ServeOptions::* value;
  const char* shape;
  const char* help;
};

std::span<const ServeSetting> serve_settings();

/// Adds what the configuration file says, if there is one. A refusal names the file and the key.
Result<void> read_config(ServeOptions& options);

}  // namespace headcount
