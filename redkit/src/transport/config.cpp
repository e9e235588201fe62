// A URL may list several hosts, which RFC 3986 does not allow, so general parsers refuse it.

#include "transport/config.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/bytes.hpp"
#include "base/checks.hpp"

namespace redkit {
namespace {

constexpr std::uint16_t kRedisPort = 6379;
constexpr std::uint16_t kSentinelPort = 26379;
constexpr std::size_t kLongestSocketPath = 103;
constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kMarkInPassword = "has a / or ? in its password; write them as %2F and %3F";

/// Takes what stands before `mark` off `text`, and the mark too; all of it if there is none.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view head = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

template <class Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      bytes += text[at];
      continue;
    }
    const auto byte = number_in<unsigned char>(text.substr(at + 1, 2), 16);
    require(byte && at + 2 < text.size(), "url", "has a % that no two hex digits follow; write a % as %25");
    bytes += static_cast<char>(*byte);
    at += 2;
  }
  return bytes;
}

Address address_in(std::string_view text, std::uint16_t usual_port) {
  std::string_view host;
  if (text.starts_with('[')) {
    require(text.find(']') != kNone, "url", "has a [ with no ]");
    host = take_until(text, ']').substr(1);
    require(take_until(text, ':').empty(), "url", "needs a colon between an IPv6 address and its port");
  } else {
    host = take_until(text, ':');
  }
  require(!host.empty(), "url", "lacks a host");
  const auto port = text.empty() ? usual_port : number_in<std::uint16_t>(text).value_or(0);
  require(port != 0, "url", "needs a port from 1 to 65535, and an IPv6 address in brackets");
  return {decoded(host), port};
}

Duration duration_in(std::string_view option, std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = number_in<int>(text.substr(0, digits));
  const std::string_view unit = text.substr(digits);
  require(number && (unit == "ms" || unit == "s"), option, "must be a duration such as 500ms or 5s");
  return unit == "s" ? std::chrono::seconds{*number} : Duration{*number};
}

int count_in(std::string_view option, std::string_view text) {
  const int number = number_in<int>(text).value_or(-1);
  require(number >= 0, option, "must be a whole number");
  return number;
}

void read_query(std::string_view query, Config& config) {
  const std::map<std::string_view, std::string*> texts{{"prefix", &config.prefix},
                                                       {"name", &config.name},
                                                       {"user", &config.user},
                                                       {"password", &config.password},
                                                       {"sentinel_user", &config.sentinel_user},
                                                       {"sentinel_password", &config.sentinel_password},
                                                       {"ca_file", &config.ca_file},
                                                       {"cert_file", &config.cert_file},
                                                       {"key_file", &config.key_file},
                                                       {"server_name", &config.server_name}};
  const std::map<std::string_view, Duration*> durations{{"timeout", &config.timeout},
                                                        {"connect_timeout", &config.connect_timeout},
                                                        {"heartbeat", &config.heartbeat}};
  while (!query.empty()) {
    std::string_view pair = take_until(query, '&');
    if (pair.empty()) continue;
    require(pair.find('=') != kNone, "url", "has a query that is not name=value; write an & as %26");
    const std::string_view name = take_until(pair, '=');
    const std::string value = decoded(pair);
    if (texts.contains(name)) {
      *texts.at(name) = value;
    } else if (durations.contains(name)) {
      *durations.at(name) = duration_in(name, value);
    } else if (name == "hello") {
      require(value == "true" || value == "false", name, "must be true or false");
      config.hello = value == "true";
    } else if (name == "max_pending") {
      config.max_pending = count_in(name, value);
    } else {
      require(name == "db" || pair.find('@') == kNone, "url", kMarkInPassword);
      require(name == "db", name, "is not an option of a Redis URL");
      config.database = count_in(name, value);
    }
  }
}

void read_url(std::string_view url, Config& config) {
  const std::size_t slashes = url.find("://");
  const std::string scheme = upper_case(url.substr(0, slashes));
  const bool sentinel = scheme == "REDIS+SENTINEL" || scheme == "REDISS+SENTINEL";
  const bool local = scheme == "UNIX" || scheme == "REDIS+UNIX";
  const bool direct =
      scheme == "REDIS" || scheme == "REDISS" || scheme == "REDIS+CLUSTER" || scheme == "REDISS+CLUSTER";
  require(slashes != kNone && (sentinel || local || direct), "url",
          "must start with redis://, rediss://, redis+sentinel://, rediss+sentinel:// or unix://");
  config.tls = scheme.starts_with("REDISS");

  std::string_view query = url.substr(slashes + 3);
  std::string_view path = take_until(query, '?');
  std::string_view hosts = take_until(path, '/');
  if (const std::size_t at = hosts.rfind('@'); at != kNone) {
    std::string_view login = hosts.substr(0, at);
    hosts.remove_prefix(at + 1);
    // As for redis-cli, a single word is a password.
    if (login.find(':') != kNone) config.user = decoded(take_until(login, ':'));
    config.password = decoded(login);
  }

  if (local) {
    require(hosts.empty() && !path.empty(), "url",
            "needs the socket's full path, as in unix:///run/redis.sock");
    config.seeds.push_back({std::string("/").append(decoded(path))});
    require(config.seeds[0].host.size() <= kLongestSocketPath, "url", "has a socket path of over 103 bytes");
  } else {
    require(path.find('@') == kNone && (query.find('@') == kNone || query.find('=') < query.find('@')), "url",
            kMarkInPassword);
    do {
      config.seeds.push_back(address_in(take_until(hosts, ','), sentinel ? kSentinelPort : kRedisPort));
    } while (!hosts.empty());
    if (sentinel) {
      config.primary_name = decoded(take_until(path, '/'));
      require(config.uses_sentinel(), "url",
              "needs the primary's name, as in redis+sentinel://host/mymaster");
    }
    if (!path.empty()) config.database = count_in("db", path);
  }
  read_query(query, config);
}

}  // namespace

void check_prefix(std::string_view prefix) {
  require(prefix.find_first_of("{}") == kNone, "prefix", "must hold no braces, which pick a Cluster's slot");
}

Config read_config(std::string_view url, ClientOptions options) {
  Config config{std::move(options)};
  read_url(url, config);
  check_prefix(config.prefix);
  check_positive("timeout", config.timeout);
  check_positive("connect_timeout", config.connect_timeout);
  require(config.heartbeat > Duration::zero() && config.heartbeat <= std::chrono::hours{24}, "heartbeat",
          "must be from 1 ms to a day");
  check_range("max_pending", config.max_pending, 1);
  require(std::ranges::all_of(config.name, [](char c) { return c > ' ' && c <= '~'; }), "name",
          "must be printable ASCII with no spaces");
  for (const auto& [option, value] : {std::pair("ca_file", &config.ca_file),
                                      {"cert_file", &config.cert_file},
                                      {"key_file", &config.key_file},
                                      {"server_name", &config.server_name}}) {
    require(config.tls || value->empty(), option, "needs a rediss:// URL");
  }
  require(config.key_file.empty() || !config.cert_file.empty(), "key_file", "needs a cert_file");
  return config;
}

}  // namespace redkit
