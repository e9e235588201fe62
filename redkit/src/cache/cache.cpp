#include "redkit/cache.hpp"

#include "base/checks.hpp"
#include "base/tasks.hpp"
#include "cache/engine.hpp"

namespace redkit {
namespace {

constexpr int kMostCopies = 100;
constexpr Duration kLookAtDebts{50};

void check(const CacheOptions& options, bool has_loader) {
  check_positive("ttl", options.ttl);
  check_not_negative("jitter", options.jitter);
  check_not_negative("absent_ttl", options.absent_ttl);
  require(options.refresh_ahead >= Duration::zero() && options.refresh_ahead < options.ttl, "refresh_ahead",
          "must be less than ttl, and not negative");
  require(options.refresh_ahead == Duration::zero() || has_loader, "refresh_ahead",
          "needs the cache to be made with a loader");
  check_not_negative("second_delete", options.second_delete);
  check_range("max_value_bytes", options.max_value_bytes, 1, std::size_t{512} << 20);
  check_range("max_loaders", options.max_loaders, 1);
  check_not_negative("wait", options.wait);
  check_lease("load_lease", options.load_lease);
  check_positive("local_ttl", options.local_ttl);
  check_range("local_entries", options.local_entries, 1);
  check_range("local_bytes", options.local_bytes, 1);
  check_range("hot_reads", options.hot_reads, 1);
  check_range("copies", options.copies, 1, kMostCopies);
  require(options.copies == 1 || options.local == CacheOptions::Local::off, "copies",
          "must be 1 with a local tier");
  check_not_negative("stale_for", options.stale_for);
}

}  // namespace

CacheBase::CacheBase(const Client& client, std::string_view name, CacheOptions options, Type type,
                     Load own_loader) {
  for (Duration* scaled : {&options.jitter, &options.absent_ttl}) {
    if (*scaled == CacheOptions::kScaledToTtl)
      *scaled = std::min<Duration>(options.ttl / 5, std::chrono::minutes{1});
  }
  check(options, static_cast<bool>(own_loader));
  engine_ = std::make_shared<Engine>(client, name, std::move(options), type, std::move(own_loader));
}

std::pair<CacheBase::Value, CacheBase::Source> CacheBase::find(std::string_view key, const Load& load) const {
  return engine_->find(key, load);
}

Task<std::pair<CacheBase::Value, CacheBase::Source>> CacheBase::async_find(Text key, AsyncLoad load) const {
  return engine_->async_find(std::move(key), std::move(load));
}

Task<> CacheBase::store(std::string_view key, const void* value) const { return engine_->store(key, value); }

Task<bool> CacheBase::async_invalidate(std::string_view key) const {
  const std::string one(key);
  return async_invalidate({&one, 1});
}

Task<bool> CacheBase::async_invalidate(std::span<const std::string> keys) const {
  return shielded(engine_->invalidator().invalidate({keys.begin(), keys.end()}));
}

Task<bool> CacheBase::async_invalidate_all() const {
  return shielded(engine_->invalidator().invalidate_all());
}

void CacheBase::follow(ChangeFeed& feed, const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    const ChangeFeed::Changes changes = feed.next(stop);
    if (!(changes.gap ? invalidate_all() : invalidate(changes.keys))) {
      while (engine_->invalidator().debts() > 0) {
        if (!sleep_until(after(kLookAtDebts), stop)) return;
      }
    }
    feed.acknowledge();
  }
}

CacheStats CacheBase::stats() const { return engine_->stats(); }
std::vector<std::string> CacheBase::hot_keys() const { return engine_->hot_keys(); }

}  // namespace redkit
