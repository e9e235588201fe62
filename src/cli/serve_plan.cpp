#include "cli/serve_plan.hpp"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "sources/consumer.hpp"

namespace headcount {
namespace {

Result<RateLimit> parse_rate_limit(const std::string& text) {
  const std::size_t slash = text.find('/');
  RateLimit limit;
  constexpr std::int64_t kMostRequests = 1'000'000'000;
  if (slash == std::string::npos || !absl::SimpleAtoi(text.substr(0, slash), &limit.requests) ||
      limit.requests < 1 || limit.requests > kMostRequests) {
    return refuse("bad_value", "--rate-limit must be a number of requests and a duration, such as 600/1m");
  }
  if (auto read = store(limit.period, parse_duration(text.substr(slash + 1), "--rate-limit's duration"));
      !read)
    return refuse(read.error());
  if (limit.period < std::chrono::milliseconds{1} || limit.period > std::chrono::days{1})
    return refuse("bad_value", "--rate-limit's duration must be from a millisecond to a day");
  return limit;
}

Result<void> add_source(ServePlan& plan, const std::string& url, sources::Address::Options options,
                        profiles::Catalogue& profiles) {
  sources::Address address;
  Result<void> checked = store(address, sources::Address::of(url, std::move(options))).and_then([&] {
    return check_with_library(address);
  });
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
  if (options.demo && (options.db != ServeOptions{}.db || options.given.contains("db") ||
                       !options.redis.empty() || !options.sources.empty() || !options.source_tables.empty()))
    return refuse(
        "bad_value",
        "--demo keeps nothing, so it takes no --db, --redis or --source, from a flag, a variable or a file");
  if (std::error_code none;
      !options.profiles.empty() && !std::filesystem::is_directory(options.profiles, none))
    return refuse("bad_value", fmt::format("--profiles: there is no folder {}", printable(options.profiles)));
  return {};
}

}  // namespace

Result<ServePlan> ServePlan::of(const ServeOptions& options, profiles::Catalogue& profiles) {
  ServePlan plan;
  Result<void> read = check_texts(options);
  if (read && !options.rate_limit.empty()) read = store(plan.limit, parse_rate_limit(options.rate_limit));
  if (read && plan.limit && options.redis.empty())
    read = refuse("bad_value", "--rate-limit needs --redis, where the nodes keep its counts");
  for (const std::string& url : options.sources) {
    if (read) read = add_source(plan, url, {}, profiles);
  }
  for (sources::Address::Options table : options.source_tables) {
    const std::string url = table.extract("url").mapped();
    if (read) read = add_source(plan, url, std::move(table), profiles);
  }
  for (const std::string& reader : options.zkteco) {
    if (read) read = store(plan.readers.emplace_back(), ListedReader::of(reader));
  }
  return read.map([&] { return std::move(plan); });
}

}  // namespace headcount
