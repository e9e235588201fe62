#include "redis/roster_cache.hpp"

#include <fmt/core.h>

#include <thread>

#include "redis/failures.hpp"
#include "redis/live_keys.hpp"

namespace headcount::redis {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kName = "roster";

std::string key_of(SiteKey site, std::string_view person_id) { return fmt::format("{}:{}", site, person_id); }

/// The database's news, with the filter looked after in between.
///
/// A failover can undo what was added to the filter, which would then deny people who are there. So each
/// batch of news is followed by a random id, and when the filter denies the last one, all starts over.
class RosterFeed final : public redkit::ChangeFeed {
 public:
  RosterFeed(const redkit::Client& client, Journal& journal, const RedisRosterCache::Listen& listen)
      : client_(client), journal_(journal), listen_(listen), filter_(client, kName) {}

  Changes next(const std::stop_token& stop) override {
    while (!stop.stop_requested()) {
      try {
        Changes changes = listen_();
        changes.gap |= std::exchange(first_, false);
        if (changes.gap || !changes.keys.empty()) return changes;
        if (!filter_is_sound()) return {.gap = true};
      } catch (const std::runtime_error&) {
        std::this_thread::sleep_for(200ms);
      }
    }
    return {};
  }

  void acknowledge() override { witness_.clear(); }

 private:
  bool filter_is_sound() {
    if (witness_.empty()) {
      const std::string witness = LiveKeys::new_token();
      if (const auto fill = filter_.fill(); !fill || fill->error_rate > 0.05) rebuild();
      filter_.add(witness);
      witness_ = witness;
    }
    const auto now = std::chrono::steady_clock::now();
    if (now - checked_at_ < 1s) return true;
    checked_at_ = now;
    return filter_.check(witness_) == redkit::BloomFilter::Answer::maybe;
  }

  void rebuild() {
    std::int64_t members = 0;
    for (const Standpoint& site : journal_.sites()) members += std::ssize(site.rulebook->roster().members());
    // Read again, since only what is read after a rebuild has begun is sure to be in it.
    redkit::BloomFilter(client_, kName, {.capacity = 10'000 + 2 * members}).rebuild([&](const auto& add) {
      for (const Standpoint& site : journal_.sites()) {
        for (const auto& [person_id, member] : site.rulebook->roster().members())
          add(key_of(site.key, person_id));
      }
    });
  }

  const redkit::Client& client_;
  Journal& journal_;
  const RedisRosterCache::Listen& listen_;
  redkit::BloomFilter filter_;
  bool first_ = true;  ///< What the last leader saw to is not known.
  std::string witness_;
  std::chrono::steady_clock::time_point checked_at_;
};

}  // namespace

RedisRosterCache::RedisRosterCache(const redkit::Client& client, Journal& journal)
    : client_(client),
      journal_(journal),
      // Short lives bound what a failover can bring back. Loads read the primary, so need no second delete.
      cache_(client, kName,
             {.ttl = 30s,
              .jitter = 10s,
              .absent_ttl = 10s,
              .second_delete = {},
              .guard = redkit::BloomFilter(client, kName)}) {}

std::optional<std::string> RedisRosterCache::find(SiteKey site, const std::string& person_id,
                                                  const Load& load) {
  return in_redis(
      [&] { return cache_.get_or_load(key_of(site, person_id), [&](std::string_view) { return load(); }); });
}

void RedisRosterCache::forget(SiteKey site, std::span<const std::string> people) {
  std::vector<std::string> keys;
  keys.reserve(people.size());
  for (const std::string& person_id : people) keys.push_back(key_of(site, person_id));
  cache_.invalidate(keys);
}

void RedisRosterCache::keep_current(const Listen& listen, const std::stop_token& stop) {
  RosterFeed feed(client_, journal_, listen);
  cache_.follow(feed, stop);
}

}  // namespace headcount::redis
