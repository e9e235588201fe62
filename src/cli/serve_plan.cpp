#include "cli/serve_plan.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "formats/durations.hpp"
#include "formats/files/layout.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "ingest/sources/consumer.hpp"

namespace headcount {
namespace {

Result<void> read_throttle(ServePlan::Throttle& throttle, const std::string& text, const std::string& flag) {
  if (text.empty()) return {};
  throttle = {.chosen = true};
  if (text == "off") return {};
  const std::size_t slash = text.find('/');
  RateLimit& limit = throttle.limit.emplace();
  constexpr std::int64_t kMostRequests = 1'000'000'000;
  if (slash == std::string::npos || !absl::SimpleAtoi(text.substr(0, slash), &limit.requests) ||
      limit.requests < 1 || limit.requests > kMostRequests) {
    return refuse("bad_value", flag + " must be a number of requests and a duration, such as 600/1m, or off");
  }
  if (auto read = store(limit.period, parse_duration(text.substr(slash + 1), flag + "'s duration")); !read)
    return read;
  if (limit.period < std::chrono::milliseconds{1} || limit.period > std::chrono::days{1})
    return refuse("bad_value", flag + "'s duration must be from a millisecond to a day");
  return {};
}

Result<std::int64_t> read_queue_size(const std::string& text) {
  static const std::map<std::string, int> shifts{{"", 0}, {"kib", 10}, {"mib", 20}, {"gib", 30}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto unit = shifts.find(files::key_of(text.substr(digits)));
  std::int64_t number = 0;
  if (unit != shifts.end() && absl::SimpleAtoi(text.substr(0, digits), &number) &&
      number <= (std::int64_t{1} << (40 - unit->second)) &&
      std::cmp_greater_equal(number << unit->second, http::kMaxBodyBytes)) {
    return number << unit->second;
  }
  return refuse("bad_value", "--max-queued-bytes must be a size from 16MiB to 1024GiB, such as 256MiB");
}

Result<void> read_network(ServePlan& plan, const ServeOptions& options) {
  http::ServerOptions& http = plan.http;
  if (!absl::SimpleAtoi(options.max_connections, &http.max_connections) || http.max_connections < 1 ||
      http.max_connections > 1'000'000)
    return refuse("bad_value", "--max-connections must be a whole number from 1 to 1000000");
  Result<void> read = store(plan.listen, listen_address_of(options));
  if (read) read = store(http.max_queued_bytes, read_queue_size(options.max_queued_bytes));
  if (read) read = store(http.request_timeout, parse_duration(options.request_timeout, "--request-timeout"));
  if (read &&
      (http.request_timeout < std::chrono::seconds{1} || http.request_timeout > std::chrono::hours{1}))
    read = refuse("bad_value", "--request-timeout must be from a second to an hour");
  if (read) read = read_throttle(plan.by_address, options.rate_limit, "--rate-limit");
  if (read) read = read_throttle(plan.by_key, options.key_rate_limit, "--key-rate-limit");
  if (read) read = read_throttle(plan.by_visitor, options.public_rate_limit, "--public-rate-limit");
  for (const std::string& proxy : options.trusted_proxies) {
    if (read)
      read = http.proxies.add(proxy).map_error(
          [](const Problem& problem) { return Problem{problem.code, "--trusted-proxy " + problem.message}; });
  }
  if (read && options.tls_cert.empty() != options.tls_key.empty())
    read = refuse("bad_value", "give --tls-cert and --tls-key together");
  if (!read || options.tls_cert.empty()) return read;
  plan.tls = std::make_unique<http::Tls>(options.tls_cert, options.tls_key);
  http.tls = plan.tls.get();
  return plan.tls->load();
}

/// The flags' URLs as tables, and then the file's.
std::vector<ServeOptions::Table> joined(const std::vector<std::string>& urls,
                                        const std::vector<ServeOptions::Table>& tables) {
  std::vector<ServeOptions::Table> all(urls.size());
  for (std::size_t at = 0; at < urls.size(); ++at) all[at]["url"] = urls[at];
  all.insert(all.end(), tables.begin(), tables.end());
  return all;
}

Result<void> add_webhook(ServePlan& plan, ServeOptions::Table table, const std::string& usual_secret) {
  table.emplace("secret", usual_secret);
  Result<void> read = store(table["url"], read_secret(table["url"], "its url"));
  if (read) read = store(table["secret"], read_secret(table["secret"], "its secret"));
  alerts::Webhook& webhook = plan.webhooks.emplace_back();
  if (read) read = store(webhook, alerts::Webhook::of(table));
  if (read && std::ranges::count(plan.webhooks, webhook.name(), &alerts::Webhook::name) > 1)
    read = refuse("bad_value", "it is given twice");
  return read.map_error([&](const Problem& problem) {
    return Problem{problem.code, fmt::format("webhook {}: {}", plan.webhooks.size(), problem.message)};
  });
}

Result<void> add_source(ServePlan& plan, ServeOptions::Table table, profiles::Catalogue& profiles) {
  sources::Address address;
  Result<void> checked = read_secret(table.extract("url").mapped(), "its URL")
                             .and_then([&](const std::string& url) {
                               return store(address, sources::Address::of(url, std::move(table)));
                             })
                             .and_then([&] { return check_with_library(address); });
  if (checked && !address.option("profile").empty())
    checked = profiles.find(address.option("profile")).map([](const auto&) {});
  if (checked && std::ranges::count(plan.sources, address.name(), &sources::Address::name) > 0)
    checked = refuse("bad_value", fmt::format("{} is given twice", in_quotes(address.name())));
  plan.sources.push_back(std::move(address));
  // By its place, since its URL may hold a password.
  return checked.map_error([&](const Problem& problem) {
    return Problem{problem.code, fmt::format("source {}: {}", plan.sources.size(), problem.message)};
  });
}

Result<void> check_texts(const ServeOptions& options) {
  if (const auto zone = TimeZone::named(options.timezone); !zone && !options.timezone.empty())
    return refuse(zone.error());
  if (std::ranges::count(std::array{"info", "warn", "error", "off"}, options.log_level) == 0)
    return refuse("bad_value", "--log-level must be info, warn, error or off");
  if (options.log_format != "text" && options.log_format != "json")
    return refuse("bad_value", "--log-format must be text or json");
  if (options.demo && (options.given.contains("db") || !options.redis.empty() || !options.sources.empty() ||
                       !options.source_tables.empty()))
    return refuse(
        "bad_value",
        "--demo keeps nothing, so it takes no --db, --redis or --source, from a flag, a variable or a file");
  if (std::error_code none;
      !options.profiles.empty() && !std::filesystem::is_directory(options.profiles, none))
    return refuse("bad_value", fmt::format("--profiles: there is no folder {}", printable(options.profiles)));
  return files::load_layouts(options.layouts).map([](const auto&) {});
}

}  // namespace

Result<http::ListenAddress> listen_address_of(const ServeOptions& options) {
  Result<http::ListenAddress> listen = http::ListenAddress::of(options.listen);
  const bool names_host =
      options.given.contains("listen") && options.listen.find(':', 1) != std::string::npos;
  if (listen && options.lan && !names_host) listen->address = "0.0.0.0";
  return listen;
}

Result<ServePlan> ServePlan::of(const ServeOptions& options, profiles::Catalogue& profiles) {
  ServePlan plan;
  Result<void> read = check_texts(options);
  if (read) read = store(plan.db, read_secret(options.db, "--db"));
  if (read) read = store(plan.redis, read_secret(options.redis, "--redis"));
  if (read) read = read_network(plan, options);
  for (const ServeOptions::Table& table : joined(options.sources, options.source_tables)) {
    if (read) read = add_source(plan, table, profiles);
  }
  for (const ServeOptions::Table& table : joined(options.webhooks, options.webhook_tables)) {
    if (read) read = add_webhook(plan, table, options.webhook_secret);
  }
  for (const std::string& url : options.publish) {
    if (!read) break;
    read = store(plan.publish.emplace_back(),
                 read_secret(url, "its URL").and_then(sources::Address::for_publishing))
               .map_error([](const Problem& problem) {
                 return Problem{problem.code, "--publish: " + problem.message};
               });
  }
  for (const std::string& reader : options.zkteco) {
    if (read) read = plan.listed_devices.add_reader(reader);
  }
  for (const std::string& device : options.devices) {
    if (read) read = plan.listed_devices.add(device, profiles);
  }
  return read.map([&] { return std::move(plan); });
}

}  // namespace headcount
