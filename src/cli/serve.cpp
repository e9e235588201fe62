#include "cli/serve.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unicode/timezone.h>

#include <csignal>
#include <deque>
#include <filesystem>

#include "api/access/keys.hpp"
#include "api/api.hpp"
#include "base/log.hpp"
#include "cli/demo/demo.hpp"
#include "cli/exit_status.hpp"
#include "cli/invitation.hpp"
#include "cli/serve_plan.hpp"
#include "cluster/live_repair.hpp"
#include "formats/ids.hpp"
#include "http/server.hpp"
#include "ingest/edits/amendments.hpp"
#include "ingest/sources/source.hpp"
#include "jobs/alerts/alert_monitor.hpp"
#include "jobs/alerts/feed_sender.hpp"
#include "jobs/alerts/webhook_sender.hpp"
#include "jobs/count_publisher.hpp"
#include "jobs/site_upkeep.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

std::string machine_timezone() {
  const std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::detectHostTimeZone());
  icu::UnicodeString id;
  std::string name;
  zone->getID(id).toUTF8String(name);
  return TimeZone::named(name) ? name : "UTC";
}

/// Called before any thread starts, so that all inherit it. Returns the signals to wait for.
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
  // A server reads its certificate again. The demo clears up, as its terminal has closed, unless it runs
  // under nohup.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN || !demo) {
    std::signal(SIGHUP, SIG_DFL);
    sigaddset(&stop, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  return stop;
}

/// A folder of one's own, which goes with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "headcount-demo-XXXXXX") {
    if (!mkdtemp(path_.data()))
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code left;
    std::filesystem::remove_all(path_, left);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Connections must leave descriptors for the database, the brokers and the files.
http::ServerOptions within_descriptors(http::ServerOptions options, bool chosen) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur == RLIM_INFINITY) return options;
  const auto room = static_cast<std::int64_t>(files.rlim_cur - std::min<rlim_t>(files.rlim_cur / 2, 256));
  if (constexpr std::int64_t kPlenty = 10'000; room < options.max_connections && (chosen || room < kPlenty))
    log::warn(fmt::format("the limit on open files allows only {} connections", room));
  options.max_connections = std::min(options.max_connections, room);
  return options;
}

Limiter limiter_of(const ServePlan::Throttle& throttle, const std::string& name, const Backend& backend) {
  if (!throttle.limit) return {};
  Limiter limiter = throttle.chosen ? backend.limiter(name, *throttle.limit) : local_limiter(*throttle.limit);
  limiter.spares_loopback = !throttle.chosen;
  return limiter;
}

/// What --lan prints. Under systemd, standard output is the log, which no secret may reach.
std::string welcome_to(const std::string& url, const KeyStore& store) {
  if (const char* journal = std::getenv("JOURNAL_STREAM"); journal && isatty(STDOUT_FILENO) == 0) {
    struct stat out{};
    if (fstat(STDOUT_FILENO, &out) == 0 && fmt::format("{}:{}", out.st_dev, out.st_ino) == journal) return "";
  }
  std::string text = fmt::format("headcount is at {}/\n", url);
  if (store.contents().keys.empty()) {
    if (const Result<std::string> secret =
            add_key(store, {.name = "admin", .role = Role::admin}, system_time()))
      text +=
          fmt::format("This is the first key, \"admin\". Keep it, as it is not shown again:\n{}\n", *secret);
  }
  for (const Key& key : store.contents().keys) {
    if (!key.revoked && key.role == Role::admin && key.site_id.empty())
      return text + invitation_for(store, key, url);
  }
  return text +
         "No admin key is for every site. `headcount keys invite NAME` prints a sign-in code for any key.\n";
}

void await_stop(const sigset_t& signals, bool demo, http::Tls* tls) {
  for (int received = 0; sigwait(&signals, &received) == 0 && received == SIGHUP && !demo;) {
    if (!tls) continue;
    const Result<void> loaded = tls->load();
    loaded ? log::info("read the certificate again")
           : log::error("the old certificate stays in use: " + loaded.error().message);
  }
}

void serve(const ServeOptions& options, const ServePlan& plan, profiles::Catalogue& profiles,
           const sigset_t& signals) {
  std::optional<TemporaryFolder> folder;
  const Backend backend(options.demo ? folder.emplace().path() + "/demo.db" : plan.db, plan.redis);
  const Stores& stores = backend.stores();
  const auto require_a_key = [&] {
    if (http::is_loopback(plan.listen.address) || !stores.keys.contents().keys.empty()) return;
    throw std::runtime_error(
        fmt::format("with no key, the server listens only on loopback, and not on {}; make one with "
                    "`headcount keys add NAME --role admin`, or use --lan",
                    plan.listen.text()));
  };
  if (!options.lan) require_a_key();
  // Before the writer, whose last replies and wake-ups go through it.
  http::Server server(plan.listen, within_descriptors(plan.http, options.given.contains("max_connections")));
  const std::string url = url_of(server.address(), plan.tls != nullptr);
  if (options.lan) {
    answer(welcome_to(url, stores.keys), kDone);
    require_a_key();
  }

  Sites sites;
  // Before anything can raise an alert.
  std::deque<alerts::WebhookSender> senders;
  for (const alerts::Webhook& webhook : plan.webhooks) senders.emplace_back(webhook, stores);
  std::optional<Writer> writer;
  const std::string timezone = options.timezone.empty() ? machine_timezone() : options.timezone;
  try {
    writer.emplace(stores, sites);
    if (!sites.find(kDefaultSite)) writer->create_site(std::string(kDefaultSite), {.timezone = timezone});
  } catch (const std::runtime_error& error) {
    throw StoreError(fmt::format("cannot use the database {}: {}", backend.database_name(), error.what()));
  }
  const std::string in_use = sites.find(kDefaultSite)->state()->head.rulebook->settings().timezone;
  if (!options.timezone.empty() && in_use != options.timezone) {
    log::warn(fmt::format("the site \"default\" keeps its time zone {}; PATCH its settings to change that",
                          in_use));
  }

  ThreadPool request_pool("requests", 32);
  std::optional<JournalFollower> follower;
  std::optional<LiveRepair> repair;
  if (stores.peers) {
    follower.emplace(stores, sites, request_pool);
    repair.emplace(stores, sites, *writer).repair_all();
  }

  for (const std::shared_ptr<Site>& site : sites.all()) {
    try {
      adopt_new_defaults(*writer, *site);
    } catch (const std::runtime_error& error) {
      log::warn(fmt::format("site={} keeps reset = true until the next start: {}", in_quotes(site->id()),
                            error.what()));
    }
  }

  SiteUpkeep upkeep(sites, *writer);
  std::optional<demo::Demo> demo;
  if (options.demo) demo.emplace(stores, *writer, sites.find(kDefaultSite));
  Intake intake(stores, *writer, profiles);
  std::deque<sources::Source> sources;
  std::vector<const sources::Source*> listed;
  listed.reserve(plan.sources.size());
  for (const sources::Address& address : plan.sources) {
    listed.push_back(&sources.emplace_back(address, intake, sites, stores.source_cursors,
                                           host_name() + " " + options.listen));
  }
  alerts::AlertMonitor monitor(stores, sites, listed);
  std::deque<CountPublisher> publishers;
  for (const sources::Address& address : plan.publish) publishers.emplace_back(address, stores, sites);

  PresenceHub presence(*writer, sites);
  Feeds feeds(stores, sites);
  std::deque<alerts::FeedSender> feed_senders;
  for (const alerts::Webhook& webhook : plan.webhooks) {
    if (webhook.wants_changes()) feed_senders.emplace_back(webhook, stores, sites, feeds);
  }

  // WebSockets look at their keys when their site wakes them.
  Keyring keyring(stores.keys, [&] {
    for (const std::shared_ptr<Site>& site : sites.all()) site->change([](Site::State&) {});
  });

  // After all that its jobs use, so that it stops first.
  Scheduler scheduler;
  upkeep.schedule_on(scheduler);
  monitor.schedule_on(scheduler);
  presence.schedule_on(scheduler);
  feeds.schedule_on(scheduler);
  for (std::size_t place = 0; place < feed_senders.size(); ++place) {
    scheduler.every(100ms, fmt::format("feed_webhook_{}", place + 1),
                    [&, place](const std::stop_token& stop) { feed_senders[place].deliver_due(stop); });
  }
  scheduler.every(Keyring::kPoll, "keys", [&](const auto&) { keyring.refresh(); });
  for (std::size_t place = 0; place < senders.size(); ++place) {
    scheduler.every(250ms, fmt::format("webhook_{}", place + 1),
                    [&, place](const std::stop_token& stop) { senders[place].deliver_due(sites, stop); });
  }
  for (std::size_t place = 0; place < publishers.size(); ++place) {
    constexpr double kMostDuty = 0.2;
    scheduler.every(
        250ms, fmt::format("publish_{}", place + 1), [&, place](const auto&) { publishers[place].run(); },
        kMostDuty);
  }
  if (stores.peers) {
    scheduler.every(200ms, "reconnect", [&](const auto&) { follower->reconnect(); });
    scheduler.every(25ms, "live_repair", [&](const auto&) { repair->repair_all(); });
    scheduler.every(1s, "live_alerts", [&](const auto&) { repair->resolve_alerts(); });
  }
  if (demo) scheduler.every(250ms, "demo", [&](const auto&) { demo->catch_up(); });

  // A public zone's visitors come through a proxy on this machine as often as not.
  Limiter by_visitor = limiter_of(plan.by_visitor, "visitor", backend);
  by_visitor.spares_loopback = false;
  Api api({stores, sites, *writer, intake, keyring, request_pool, presence, feeds, server.load(),
           plan.tls.get(), timezone, options.timezone.empty() ? "UTC" : options.timezone, options.layouts,
           follower ? &*follower : nullptr, limiter_of(plan.by_address, "address", backend),
           limiter_of(plan.by_key, "key", backend), by_visitor, listed, plan.listed_devices});
  server.start(api);
  log::info(fmt::format("listening on {}://{} with the database {}; the site \"default\" is in {}",
                        plan.tls ? "https" : "http", server.address().text(),
                        printable(backend.database_name()), in_use));
  if (demo) fmt::print(stderr, "The demo is at {}/ until you press Ctrl-C. Nothing of it is kept.\n", url);

  await_stop(signals, options.demo, plan.tls.get());
  log::info("stopping once the requests that have begun are answered");
  for (sources::Source& source : sources) source.ask_to_stop();
  presence.begin_shutdown();
  server.stop();
}

}  // namespace

int run_serve(ServeOptions options) {
  if (const Result<void> read = complete(options); !read) return fail(read.error().message);
  // Before the plan, for which a broker's library may start a thread.
  const sigset_t signals = prepare_process(options.demo);
  profiles::Catalogue profiles(options.profiles);
  const Result<ServePlan> plan = ServePlan::of(options, profiles);
  if (!plan) return fail(plan.error().message);
  log::start(options.demo && !options.given.contains("log_level") ? "error" : options.log_level,
             options.log_format == "json" ? log::Format::json : log::Format::text);
  try {
    serve(options, *plan, profiles, signals);
  } catch (const std::runtime_error& error) {
    log::stop();
    return fail(error.what());
  }
  log::stop();
  return kDone;
}

}  // namespace headcount
