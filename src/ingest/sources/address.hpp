#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "counting/problem.hpp"

namespace headcount::sources {

/// Where a source's messages are, and what becomes of them. docs/sending.md has the options.
struct Address {
  enum class Broker : std::uint8_t { kafka, amqp, mqtt, redis };
  using Options = std::map<std::string, std::string, std::less<>>;

  /// `more` are options from a configuration file, which override the URL's. A refusal names the option that
  /// is wrong or missing, and never repeats the URL.
  static Result<Address> of(std::string_view url, Options more = {});

  /// The same for a broker that counts are published to. Its path is the start of the topics.
  static Result<Address> for_publishing(std::string_view url);

  /// Returns the option's value, or `otherwise` if it is not given.
  std::string option(std::string_view key, std::string_view otherwise = "") const;
  std::string site() const { return option("site", "default"); }
  /// The URL with no credentials, and with only the options that say where the messages are.
  std::string shown() const;
  std::string name() const { return option("name", shown()); }
  /// Returns the consumer group. Sites do not share a group, since each site needs every message.
  std::string group() const;

  /// The URL must have exactly one host.
  std::string host() const;
  int port(int plain, int encrypted) const;

  Broker broker = Broker::kafka;
  bool tls = false;
  std::string scheme;
  std::string hosts;
  std::string path;  ///< The path without its first slash.
  Options options;
};

}  // namespace headcount::sources
