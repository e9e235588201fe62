#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "counting/problem.hpp"

namespace headcount {

/// The settings of `serve`, which the commands that work on its database read too.
struct ServeOptions {
  using Table = std::map<std::string, std::string, std::less<>>;

  std::string config;
  std::string listen = "127.0.0.1:8080";
  std::string db = "headcount.db";
  std::string redis;
  std::string timezone;
  std::string profiles, layouts;
  std::string log_level = "info";
  std::string log_format = "text";
  std::string tls_cert, tls_key;
  std::string rate_limit, key_rate_limit, public_rate_limit;
  std::string max_connections = "50000";
  std::string max_queued_bytes = "256MiB";
  std::string request_timeout = "30s";
  std::string webhook_secret;
  std::vector<std::string> sources, publish, devices, zkteco, webhooks, trusted_proxies;
  bool demo = false;
  bool lan = false;

  /// The keys that a flag, a variable or the file gave.
  std::set<std::string> given;
  /// The file's [[sources]] and [[webhooks]], each with a `url`.
  std::vector<Table> source_tables, webhook_tables;
};

/// One value of ServeOptions. `key` names it in the file; as a flag it is --like-this, and as a variable
/// HEADCOUNT_LIKE_THIS.
struct ServeSetting {
  using Text = std::string ServeOptions::*;
  using List = std::vector<std::string> ServeOptions::*;
  using Switch = bool ServeOptions::*;

  std::string flag() const;
  std::string variable() const;

  const char* key;
  std::variant<Text, List, Switch> value;
  const char* shape;
  const char* help;
};

std::span<const ServeSetting> serve_settings();

/// Fills in the options from environment variables, and then from the configuration file. A refusal names the
/// variable, or the file and the key.
Result<void> complete(ServeOptions& options);

/// Returns the value itself, or for @PATH the contents of that file. A refusal names `what`.
Result<std::string> read_secret(const std::string& value, std::string_view what);

/// Completes the options and returns the database, for a command that needs nothing else.
Result<std::string> database_of(ServeOptions options);

}  // namespace headcount
