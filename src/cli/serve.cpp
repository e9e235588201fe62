#include "cli/serve.hpp"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unicode/timezone.h>

#include <csignal>

#include "api/api.hpp"
#include "cli/backend.hpp"
#include "cli/exit_status.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "http/server.hpp"
#include "log/log.hpp"
#include "upkeep/errands.hpp"
#include "upkeep/keeper.hpp"
#include "upkeep/mender.hpp"

namespace headcount {
namespace {

std::string machine_timezone() {
  const std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::detectHostTimeZone());
  icu::UnicodeString id;
  std::string name;
  zone->getID(id).toUTF8String(name);
  return TimeZone::named(name) ? name : "UTC";
}

/// Called before any thread starts, so that all inherit it. Returns the signals that ask for a stop.
sigset_t prepare_process() {
  // Each of these becomes an error from the call that met it.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // The usual limit of 1,024 descriptors would be one on WebSockets.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  return stop;
}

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

void serve(const ServeOptions& options, std::optional<RateLimit> limit, const sigset_t& stop_signals) {
  const Backend backend(options.db, options.redis);
  const Stores& stores = backend.stores();
  // Before the writer, whose last replies and wake-ups go through it.
  http::Server server(options.listen);

  Sites sites;
  std::optional<Writer> writer;
  const std::string timezone = options.timezone.empty() ? machine_timezone() : options.timezone;
  try {
    writer.emplace(stores, sites);
    if (!sites.find(kDefaultSite)) {
      writer->run([&](Committer& committer) {
        committer.create_site(std::string(kDefaultSite), {.timezone = timezone});
      });
    }
  } catch (const std::runtime_error& error) {
    throw StoreError(fmt::format("cannot use the database {}: {}", backend.database_name(), error.what()));
  }
  const std::string in_use = sites.find(kDefaultSite)->state()->head.rulebook->settings().timezone;
  if (!options.timezone.empty() && in_use != options.timezone) {
    log::warn(fmt::format("the site \"default\" keeps its time zone {}; PATCH its settings to change that",
                          in_use));
  }

  std::optional<Lookout> lookout;
  std::optional<Mender> mender;
  if (stores.peers) {
    lookout.emplace(stores, sites);
    mender.emplace(stores, sites, *writer);
  }
  const Keeper keeper(stores, sites, *writer);
  const Errands errands(stores, sites, *writer);
  Api api({stores, sites, *writer, timezone, options.timezone.empty() ? "UTC" : options.timezone,
           lookout ? &*lookout : nullptr, backend.shortcuts(), limit ? backend.limiter(*limit) : nullptr});
  server.start([&](http::Request request, http::Respond respond) {
    api.handle(std::move(request), std::move(respond));
  });
  log::info(fmt::format("listening on {} with the database {}; the site \"default\" is in {}",
                        server.address(), printable(backend.database_name()), in_use));

  int received = 0;
  sigwait(&stop_signals, &received);
  log::info("stopping once the requests that have begun are answered");
  server.stop();
}

}  // namespace

int run_serve(const ServeOptions& options) {
  if (const auto zone = TimeZone::named(options.timezone); !zone && !options.timezone.empty())
    return fail(zone.error().message);
  std::optional<RateLimit> limit;
  if (!options.rate_limit.empty()) {
    const Result<RateLimit> read = parse_rate_limit(options.rate_limit);
    if (!read) return fail(read.error().message);
    if (options.redis.empty()) return fail("--rate-limit needs --redis, where the nodes keep its counts");
    limit = *read;
  }
  const sigset_t stop_signals = prepare_process();
  log::start(options.log_level);
  try {
    serve(options, limit, stop_signals);
  } catch (const std::runtime_error& error) {
    log::stop();
    return fail(error.what());
  }
  log::stop();
  return kDone;
}

}  // namespace headcount
