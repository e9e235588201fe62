#include "server/node.hpp"

#include <numeric>
#include <ranges>

#include "cluster/live_repair.hpp"
#include "ingest/edits/amendments.hpp"
#include "jobs/checkpoint_job.hpp"
#include "rig/process.hpp"
#include "sites/live_store.hpp"
#include "storage/clock_store.hpp"
#include "storage/postgres/database.hpp"
#include "storage/sqlite/database.hpp"
#include "support/servers.hpp"

namespace headcount {

Node::Node(const SiteSettings& settings, Instant now, SlicePolicy slicing, int shared_by,
           const std::optional<redkit::Client>& live_redis)
    : now_(now), booted_(now), servers_(std::max(shared_by, 1)) {
  const std::string url = shared_by != 0 ? new_postgres_database() : "";
  if (shared_by > 0) redis_.emplace(redis_url(), redkit::ClientOptions{.prefix = new_prefix()});
  for (Server& server : std::views::reverse(servers_)) {
    if (url.empty()) {
      server.database = std::make_unique<sqlite::Database>(scratch_.file("headcount.db"));
    } else {
      server.database = std::make_unique<postgres::Database>(url, postgres::Database::Sharing::shared);
    }
    if (redis_) {
      server.live = std::make_unique<redis::RedisStore>(live_redis.value_or(*redis_));
      server.peers = std::make_unique<Peers>(*redis_, "node");
    } else {
      server.live = std::make_unique<MemoryStore>();
    }
    server.journal.real = sql::journal_in(*server.database);
    start_clock(server);
    server.stores.emplace(Stores{{*server.database},
                                 server.journal,
                                 *server.live,
                                 *server.clock,
                                 slicing,
                                 server.peers.get(),
                                 !url.empty()});
    if (!std::exchange(here_, &server)) journal().create_site(std::string(kDefaultSite), settings, now);
    restart();
  }
}

void Node::start_clock(Server& server) {
  // PostgreSQL's clock runs, so it is hidden from a server whose clock stands still.
  server.clock.emplace(*server.database, *server.journal.real,
                       Clocks{[this] { return now_.load(); }, [this] { return now_.load() - booted_.load(); },
                              [] { return std::nullopt; }});
}

void Node::start_afresh(const SiteSettings& settings, Instant now) {
  writer().run(site(), [](SiteWriter& locked) { locked.delete_site(); });
  here_->writer.reset();
  while (stores().purger.purge_deleted_site()) {
  }
  const ClockStore clock_store(database());
  clock_store.replace(clock_store.load(), "");
  journal().create_site(std::string(kDefaultSite), settings, now);
  restart_at(now);
}

void Node::restart_at(Instant now) {
  restart_unrepaired(now);
  repair();
}

void Node::restart_unrepaired(Instant now) {
  here_->writer.reset();
  booted_ = booted_.load() + (now - now_.exchange(now));
  start_clock(*here_);
  here_->writer.emplace(stores(), here_->sites.emplace());
  here_->site = sites().find(kDefaultSite);
}

void Node::repair() {
  if (!redkit::test::eventually([&] { return try_to_repair(), true; }))
    throw std::runtime_error("live state was not repaired");
}

void Node::examine() {
  writer().run(site(),
               [&](SiteWriter& locked) { stores().live.catch_up(stores(), site(), locked.head(), true); });
}

void Node::try_to_repair() {
  if (!redis_) return;
  examine();
  if (site().state()->behind) {
    ++repairs_;
    LiveRepair(stores(), sites(), writer()).repair_all();
  }
  writer().run(site(), [](SiteWriter& locked) { locked.settle(); });
}

void Node::lose_keys(const std::string& glob) {
  for (const std::string& key : keys_in(redis(), glob)) redis().call("DEL", redkit::Key(key));
}

void Node::move_clock(Instant now) {
  writer().wait_until_idle();
  let_time_pass(now);
  set_clock(now);
  // So long a pause between two looks at the clock would be doubted.
  if (!stores().clock.stepped()) stores().clock.confirm();
}

void Node::let_time_pass(Instant now) { now_ = now; }

void Node::set_clock(Instant now) {
  writer().wait_until_idle();
  booted_ = booted_.load() + (now - now_.exchange(now));
  writer().tick();
  writer().wait_until_idle();
}

Submission Node::submission(const std::vector<Event>& events, std::function<void(Result<Receipt>)> done) {
  Submission submission{.site = here_->site,
                        .events = events,
                        .indexes = decltype(Submission::indexes)(events.size()),
                        .done = std::move(done)};
  std::iota(submission.indexes.begin(), submission.indexes.end(), 0);
  return submission;
}

Result<Receipt> Node::try_send(const std::vector<Event>& events, bool admit) {
  Submission sent = submission(events, nullptr);
  sent.admit = admit;
  Result<Receipt> receipt = writer().submit_and_wait(std::move(sent));
  // Another server may be next, which needs the site's lock.
  if (redis_) writer().wait_until_idle();
  return receipt;
}

void Node::change(const SiteSettings& settings, std::optional<Instant> from) {
  change_settings(writer(), site(), [&](const SiteHead&) { return settings; }, {from})
      .map([] { return true; })
      .value();
}

void Node::enrol(const std::vector<Member>& members) {
  change_roster(writer(), site(), [&](const SiteHead&) {
    return RosterChange{members};
  }).map([] {
      return true;
    }).value();
}

void Node::save_checkpoint() {
  writer().run(site(), [](SiteWriter&) {});
  headcount::save_checkpoint(stores(), *site().state());
}

void Node::roll_up(int steps) {
  Rollup rollup(journal(), stores().history, site().head_at(now_), stores().slicing);
  while (steps-- > 0 && rollup.step()) {
  }
}

Stats Node::stats(const Subject& subject, Window window, Step step) {
  HistoryReader snapshot = past();
  return stats_of(snapshot, subject, window, step, stores().slicing).value();
}

}  // namespace headcount
