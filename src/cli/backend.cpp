#include "cli/backend.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <filesystem>
#include <redkit/rate_limiter.hpp>

#include "base/log.hpp"
#include "cluster/redis_store.hpp"
#include "formats/ids.hpp"
#include "sites/peers.hpp"
#include "sites/redis_needs.hpp"
#include "storage/sql_journal.hpp"
#include "storage/sqlite/database.hpp"
#include "storage/transfer.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// It goes on while the machine sleeps, so that waking up is not taken for a clock that was set.
Duration machine_uptime() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::floor<Duration>(std::chrono::seconds{time.tv_sec} +
                                      std::chrono::nanoseconds{time.tv_nsec});
}

std::string node_name() { return fmt::format("{}:{}", host_name(), getpid()); }

/// Throws StoreError for what no change in the running Redis is likely to cure.
void check_at_start(const redkit::Client& client) {
  try {
    const RedisShortfall shortfall = shortfall_of(client, RedisNeeds::of_live_store(client.prefix()));
    if (shortfall.too_old) throw StoreError("cannot use Redis: " + shortfall.cause);
    if (!shortfall.cause.empty()) (shortfall.stops_work ? log::error : log::warn)(shortfall.cause);
  } catch (const redkit::Error& error) {
    const std::string_view cause = error.what();
    for (const char* hopeless : {"WRONGPASS", "NOAUTH", "Redis 7.0 or later is needed"}) {
      if (cause.find(hopeless) != std::string_view::npos)
        throw StoreError("cannot use Redis: " + printable(cause));
    }
    log::warn("counts are stale until Redis answers: " + printable(cause));
  }
}

redkit::Client connect(const std::string& url, const std::string& prefix) try {
  const redkit::Client client(url,
                              {.timeout = 2s, .name = "headcount", .on_warning = [](std::string_view what) {
                                 log::warn("Redis: " + printable(what));
                               }});
  redkit::Client own = client.with_prefix(client.prefix() + prefix);
  check_at_start(own);
  return own;
} catch (const redkit::BadOption& error) {
  throw StoreError("--redis: " + printable(error.what()));
}

struct InRedis {
  explicit InRedis(redkit::Client connected) : client(std::move(connected)) {}

  redkit::Client client;
  redis::RedisStore live{client};
  Peers peers{client, node_name()};
};

}  // namespace

Instant system_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

bool is_file_name(const std::string& db) { return !postgres::Database::is_url(db); }

std::string host_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return printable(host.data());
}

void require_file_name(const std::string& db) {
  // Not the URL itself, which may hold a password.
  if (const std::size_t scheme = db.find("://"); scheme != std::string::npos) {
    throw StoreError(fmt::format("a database is a file or a URL that starts with postgresql://, not {}://",
                                 printable(db.substr(0, scheme))));
  }
  if (db.starts_with("postgresql:") || db.starts_with("postgres:"))
    throw StoreError("a URL of PostgreSQL's starts with postgresql:// and its two slashes");
  for (const char* keyword : {"password=", "host=", "dbname="}) {
    if (db.find(keyword) != std::string::npos)
      throw StoreError(
          "give PostgreSQL as a URL, such as postgresql://user@host/name, and not as keyword=value");
  }
}

std::unique_ptr<sql::Database> open_database(const std::string& db, Sharing sharing, bool must_exist) {
  if (!is_file_name(db)) return std::make_unique<postgres::Database>(db, sharing, must_exist);
  require_file_name(db);
  if (must_exist && !std::filesystem::exists(db)) throw StoreError("there is no database " + printable(db));
  using OpenAs = sqlite::Database::OpenAs;
  return std::make_unique<sqlite::Database>(db, sharing == Sharing::guest ? OpenAs::guest : OpenAs::owner);
}

// A copy of a database has its original's identity, but seldom its name.
std::string redis_prefix_of(sql::Database& database, const std::string& db) {
  const auto name_on_server = [&] {
    const sql::Database::Borrowed connection = database.read();
    const sql::Query row = connection->query("SELECT current_database()");
    return row->next() ? row->text(0) : "";
  };
  const std::string both = sql::identity_of(database) +
                           (is_file_name(db) ? std::filesystem::canonical(db).string() : name_on_server());
  return fmt::format("headcount:{:012x}:", XXH3_64bits(both.data(), both.size()) >> 16U);
}

struct Backend::Parts {
  std::unique_ptr<sql::Database> database;
  std::unique_ptr<Journal> journal = sql::journal_in(*database);
  MemoryStore memory;
  std::optional<InRedis> redis;
  std::optional<ServerClock> clock;
  std::optional<Stores> stores;
};

Backend::Backend(const std::string& db, const std::string& redis)
    : parts_(new Parts{open_database(db, redis.empty() ? Sharing::alone : Sharing::shared)}) {
  std::string prefix;
  try {
    sql::require_whole(*parts_->database);
    prefix = redis_prefix_of(*parts_->database, db);
    parts_->clock.emplace(*parts_->database, *parts_->journal,
                          Clocks{system_time, machine_uptime,
                                 [&database = *parts_->database] { return database.server_time(); }});
  } catch (const std::runtime_error& error) {
    throw StoreError(fmt::format("cannot use the database {}: {}", database_name(), error.what()));
  }
  InRedis* shared = redis.empty() ? nullptr : &parts_->redis.emplace(connect(redis, prefix));
  LiveStore& live = shared ? static_cast<LiveStore&>(shared->live) : parts_->memory;
  parts_->stores.emplace(Stores{{*parts_->database},
                                *parts_->journal,
                                live,
                                parts_->clock.value(),
                                {},
                                shared ? &shared->peers : nullptr,
                                !is_file_name(db)});
}

Backend::~Backend() = default;

const Stores& Backend::stores() const { return parts_->stores.value(); }
const std::string& Backend::database_name() const { return parts_->database->name(); }

Limiter Backend::limiter(const std::string& name, RateLimit limit) const {
  if (!parts_->redis) return local_limiter(limit);
  // Events are taken while Redis is down, so it must not be what refuses them.
  const redkit::RateLimiter shared(parts_->redis->client, name,
                                   {.algorithm = redkit::RateLimiterOptions::Algorithm::token_bucket,
                                    .limit = limit.requests,
                                    .period = std::chrono::ceil<redkit::Duration>(limit.period),
                                    .when_down = redkit::RateLimiterOptions::WhenDown::allow});
  const auto take = [shared](const std::string& client) -> std::optional<Duration> {
    try {
      const redkit::RateLimiter::Decision decision = shared.acquire(client);
      return decision ? std::nullopt : std::optional<Duration>(decision.retry_after);
    } catch (const redkit::Error&) {
      return std::nullopt;
    }
  };
  return {.take = take, .waits = true};
}

}  // namespace headcount
