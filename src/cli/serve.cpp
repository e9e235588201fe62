// The one place that knows which stores a server stands on.

#include "cli/serve.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unicode/timezone.h>

#include <csignal>

#include "api/api.hpp"
#include "cli/exit_status.hpp"
#include "formats/ids.hpp"
#include "http/server.hpp"
#include "live/memory_store.hpp"
#include "log/log.hpp"
#include "sqlite/stores.hpp"
#include "upkeep/keeper.hpp"

namespace headcount {
namespace {

Instant system_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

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

void serve(const ServeOptions& options, const sigset_t& stop_signals) {
  sqlite::Database database(options.db);
  // Before the writer, whose last replies and wake-ups go through it.
  http::Server server(options.listen);

  const auto journal = sqlite::journal_in(database);
  const auto logbook = sqlite::logbook_in(database);
  const auto checkpoints = sqlite::checkpoints_in(database);
  const auto history = sqlite::history_in(database);
  const auto sketches = sqlite::sketches_in(database);
  MemoryStore live;
  const Stores stores{*journal, *logbook, live, *checkpoints, *history, *sketches, system_time};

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
    throw StoreError(fmt::format("cannot use the database {}: {}", options.db, error.what()));
  }
  const std::string in_use = sites.find(kDefaultSite)->state()->head.rulebook->settings().timezone;
  if (!options.timezone.empty() && in_use != options.timezone) {
    log::warn(fmt::format("the site \"default\" keeps its time zone {}; PATCH its settings to change that",
                          in_use));
  }

  Keeper keeper(stores, sites, *writer);
  Api api({stores, sites, *writer, timezone, options.timezone.empty() ? "UTC" : options.timezone});
  server.start([&](http::Request request, http::Respond respond) {
    api.handle(std::move(request), std::move(respond));
  });
  log::info(fmt::format("listening on {} with the database {}; the site \"default\" is in {}",
                        server.address(), printable(options.db), in_use));

  int received = 0;
  sigwait(&stop_signals, &received);
  log::info("stopping once the requests that have begun are answered");
  server.stop();
}

}  // namespace

int run_serve(const ServeOptions& options) {
  if (const auto zone = TimeZone::named(options.timezone); !zone && !options.timezone.empty())
    return fail(zone.error().message);
  const sigset_t stop_signals = prepare_process();
  log::start(options.log_level);
  try {
    serve(options, stop_signals);
  } catch (const std::runtime_error& error) {
    log::stop();
    return fail(error.what());
  }
  log::stop();
  return kDone;
}

}  // namespace headcount
