#pragma once

#include <atomic>
#include <set>

#include "cache/hot_keys.hpp"
#include "cache/invalidator.hpp"
#include "redkit/cache.hpp"

namespace redkit {

/// The way of a read: the local tier; for a hot key, a copy; the entry in Redis; the guard; the loader. While
/// Redis is down: a stale value, or the loader.
class CacheBase::Engine {
 public:
  using Found = std::pair<Value, Source>;

  Engine(const Client& client, std::string_view name, CacheOptions options, Type type, Load own_loader);
  ~Engine() { closing_ = true; }

  Found find(std::string_view key, const Load& load);
  void store(std::string_view key, const void* value);
  Invalidator& invalidator() { return invalidator_; }
  CacheStats stats() const;
  std::vector<std::string> hot_keys() { return hot_keys_.hottest(now()); }

 private:
  using Count = std::atomic<std::int64_t>;

  /// These two give nothing when they cannot help, and the read goes on to the next step.
  std::optional<Found> from_copy(std::string_view key);
  std::optional<Found> from_entry(std::string_view key, const Load& load, bool hot, Moment deadline);
  Found without_redis(std::string_view key, const Load& load, Moment deadline);
  /// Only threads of this process share it.
  Found load_unshared(std::string_view key, const Load& load, Moment deadline);

  std::optional<Value> decode(const Entries::Read& hit);
  Value load_claimed(std::string_view key, const std::string& token, const Load& load, Moment deadline);
  Value run_loader(std::string_view key, const Load& load, Moment deadline);
  /// Nothing for absence.
  std::optional<std::string> encode(const Value& value) const;
  Duration ttl_for(const std::optional<std::string>& bytes);
  /// How long until a value should be refreshed.
  Duration time_to_refresh(const Entries::Read& hit) const;
  void refresh_soon(std::string_view key);

  const CacheOptions options_;
  const Type type_;
  const Load own_loader_;
  Count local_hits_, redis_hits_, stale_hits_, guarded_, misses_;
  Count loads_, load_failures_, refreshes_, oversized_, undecodable_;

  Entries entries_;
  std::shared_ptr<LocalTier> tier_;
  std::shared_ptr<void> tracking_;
  HotKeys hot_keys_;
  Flights flights_;
  Invalidator invalidator_;

  std::atomic<bool> closing_ = false;
  std::mutex refreshing_mutex_;
  std::set<std::string, std::less<>> refreshing_;
  TaskThread refresher_;
};

}  // namespace redkit
