#include "cli/serve.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unicode/timezone.h>

#include <csignal>
#include <deque>
#include <filesystem>

#include "api/api.hpp"
#include "cli/exit_status.hpp"
#include "cli/serve_plan.hpp"
#include "demo/demo.hpp"
#include "formats/ids.hpp"
#include "http/server.hpp"
#include "log/log.hpp"
#include "sources/source.hpp"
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
sigset_t prepare_process(bool demo) {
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
  // The demo clears up when its terminal is closed, unless it runs under nohup.
  if (demo && std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    std::signal(SIGHUP, SIG_DFL);
    sigaddset(&stop, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  return stop;
}

/// A folder of one's own, which goes with all that is in it.
class Throwaway {
 public:
  Throwaway() : path_(std::filesystem::temp_directory_path() / "headcount-demo-XXXXXX") {
    if (!mkdtemp(path_.data()))
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
  Throwaway(const Throwaway&) = delete;
  Throwaway& operator=(const Throwaway&) = delete;
  ~Throwaway() {
    std::error_code left;
    std::filesystem::remove_all(path_, left);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void serve(const ServeOptions& options, const ServePlan& plan, profiles::Catalogue& profiles,
           const sigset_t& stop_signals) {
  std::optional<Throwaway> folder;
  const Backend backend(options.demo ? folder.emplace().path() + "/demo.db" : options.db, options.redis);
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
  std::optional<demo::Demo> demo;
  if (options.demo) demo.emplace(stores, *writer, sites.find(kDefaultSite));
  Intake intake(stores, *writer, profiles);
  std::deque<sources::Source> sources;
  std::vector<const sources::Source*> listed;
  listed.reserve(plan.sources.size());
  for (const sources::Address& address : plan.sources)
    listed.push_back(&sources.emplace_back(address, intake, sites, host_name() + " " + options.listen));
  Api api({stores, sites, *writer, intake, timezone, options.timezone.empty() ? "UTC" : options.timezone,
           lookout ? &*lookout : nullptr, backend.shortcuts(),
           plan.limit ? backend.limiter(*plan.limit) : nullptr, listed, plan.readers});
  server.start([&](http::Request request, http::Respond respond) {
    api.handle(std::move(request), std::move(respond));
  });
  log::info(fmt::format("listening on {} with the database {}; the site \"default\" is in {}",
                        server.address(), printable(backend.database_name()), in_use));
  if (demo)
    fmt::print(stderr, "The demo is at {}/ until you press Ctrl-C. Nothing of it is kept.\n",
               server.address());

  int received = 0;
  sigwait(&stop_signals, &received);
  log::info("stopping once the requests that have begun are answered");
  for (sources::Source& source : sources) source.ask_to_stop();
  server.stop();
}

}  // namespace

int run_serve(ServeOptions options) {
  if (const Result<void> read = read_config(options); !read) return fail(read.error().message);
  // Before the plan, for which a broker's library may start a thread.
  const sigset_t stop_signals = prepare_process(options.demo);
  profiles::Catalogue profiles(options.profiles);
  const Result<ServePlan> plan = ServePlan::of(options, profiles);
  if (!plan) return fail(plan.error().message);
  log::start(options.demo && !options.given.contains("log_level") ? "error" : options.log_level);
  try {
    serve(options, *plan, profiles, stop_signals);
  } catch (const std::runtime_error& error) {
    log::stop();
    return fail(error.what());
  }
  log::stop();
  return kDone;
}

}  // namespace headcount
