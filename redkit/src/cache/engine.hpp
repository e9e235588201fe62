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
  Task<Found> async_find(Text key, AsyncLoad load);
  Task<> store(std::string_view key, const void* value);
  Invalidator& invalidator() { return invalidator_; }
  CacheStats stats() const;
  std::vector<std::string> hot_keys() { return hot_keys_.hottest(now()); }

 private:
  using Count = std::atomic<std::int64_t>;

  /// One read that the local tier could not answer.
  struct Miss {
    std::string_view key;
    const AsyncLoad& load;
    bool hot;
    Moment deadline;
  };

  /// Counts the read, and sets `hot`.
  std::optional<Value> from_local(std::string_view key, bool& hot);
  Task<Found> fetch(Miss miss);
  /// These two give nothing when they cannot help, and the read goes on to the next step.
  Task<std::optional<Found>> from_copy(std::string_view key);
  Task<std::optional<Found>> from_entry(const Miss& miss);
  /// Only readers in this process share it, and only those who have the same token.
  Task<Found> load_unshared(const Miss& miss, std::string token);
  Task<Value> load_here(const Miss& miss, Flights::Flight& flight);

  std::optional<Value> decode(const Entries::Read& hit);
  Task<Value> load_claimed(const Miss& miss, const std::string& token);
  Task<Value> load_and_fill(const Miss& miss, const std::string& token, Flights::Flight& flight);
  Task<Value> run_loader(const Miss& miss, Flights::Flight& flight);
  Task<> put(std::string key, std::string bytes, std::exception_ptr failure);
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
