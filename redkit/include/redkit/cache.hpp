#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "redkit/cache_options.hpp"
#include "redkit/codec.hpp"

namespace redkit {

/// Of one cache object, since it was made.
struct CacheStats {
  std::int64_t local_hits = 0, redis_hits = 0, stale_hits = 0;
  std::int64_t guarded = 0;  ///< Reads that the Bloom filter answered.
  std::int64_t misses = 0;   ///< Reads that ran a loader or shared its result.
  std::int64_t loads = 0, load_failures = 0, refreshes = 0;
  std::int64_t oversized = 0, undecodable = 0, redis_failures = 0;
  std::size_t local_entries = 0, local_bytes = 0;
  std::size_t owed_invalidations = 0;  ///< Failed, and being retried.
};

/// A database's news of changed rows, such as from its log or its notifications.
class ChangeFeed {
 public:
  struct Changes {
    std::vector<std::string> keys;
    bool gap = false;  ///< Changes may have been missed.
  };

  virtual ~ChangeFeed() = default;
  /// Waits for changes, or for `stop`.
  virtual Changes next(const std::stop_token& stop) = 0;
  /// Redis has confirmed all that `next` gave, so the feed may move its saved position.
  virtual void acknowledge() {}
};

/// The part of Cache that does not depend on the type of its values.
class CacheBase {
 public:
  enum class Source : std::uint8_t { local, redis, guard, loader, stale };

  /// Call it after the change is committed. No read that starts later gets an older value from Redis or
  /// from this object, not even from a load that is in flight. False if Redis could not be told: it is
  /// then retried for as long as this object lives. Invalidations cannot be cancelled.
  bool invalidate(std::string_view key) const { return async_invalidate(key).get(); }
  Task<bool> async_invalidate(std::string_view key) const;
  bool invalidate(std::span<const std::string> keys) const { return async_invalidate(keys).get(); }
  Task<bool> async_invalidate(std::span<const std::string> keys) const;
  /// Scans every primary for the cache's keys. It also clears the guard, which then needs a rebuild.
  bool invalidate_all() const { return async_invalidate_all().get(); }
  Task<bool> async_invalidate_all() const;
  /// Invalidates what the feed tells of, until `stop` fires. The feed's exceptions are passed on.
  void follow(ChangeFeed& feed, const std::stop_token& stop) const;

  CacheStats stats() const;
  /// Hottest first.
  std::vector<std::string> hot_keys() const;

 protected:
  /// Null for absence.
  using Value = std::shared_ptr<const void>;
  using Load = std::function<Value(std::string_view key)>;
  using AsyncLoad = std::function<Task<Value>(std::string_view key)>;
  struct Type {
    std::string (*encode)(const void* value);
    Value (*decode)(std::string_view bytes);
  };

  CacheBase(const Client& client, std::string_view name, CacheOptions options, Type type, Load own_loader);

  /// With no `load`, it uses the cache's own.
  std::pair<Value, Source> find(std::string_view key, const Load& load) const;
  Task<std::pair<Value, Source>> async_find(Text key, AsyncLoad load) const;
  Task<> store(std::string_view key, const void* value) const;

 private:
  class Engine;
  std::shared_ptr<Engine> engine_;
};

/// Values of one type in front of a slower source. It is thread-safe, and copies are the same cache.
///
/// A loader takes the key and returns the value, or nothing if there is none. Readers of a key share one
/// load, across processes while Redis is up, unless an invalidation comes between them. Its exception goes to
/// the readers in this process that waited for it.
template <class T, class TheCodec = Codec<T>>
class Cache : public CacheBase {
 public:
  using Loader = std::function<std::optional<T>(std::string_view key)>;
  using AsyncLoader = std::function<Task<std::optional<T>>(std::string_view key)>;
  struct Lookup {
    std::optional<T> value;
    Source source = Source::loader;
  };

  Cache(const Client& client, std::string_view name, CacheOptions options = CacheOptions(),
        Loader loader = {})
      : CacheBase(client, name, std::move(options), {encode, decode}, erased(std::move(loader))) {}

  std::optional<T> get_or_load(std::string_view key, const Loader& loader) const {
    return lookup(key, loader).value;
  }
  /// With the loader that the cache was made with.
  std::optional<T> get(std::string_view key) const { return lookup(key).value; }

  /// Also says where the value came from, and so whether it is stale.
  Lookup lookup(std::string_view key, const Loader& loader = {}) const {
    return unboxed(find(key, loader ? Load([&](std::string_view k) { return boxed(loader(k)); }) : Load()));
  }

  /// Cancellation reaches the loader. Other readers who waited for it then load for themselves.
  Task<std::optional<T>> async_get_or_load(Text key, AsyncLoader loader) const {
    Lookup found = co_await async_lookup(std::move(key), std::move(loader));
    co_return std::move(found.value);
  }
  Task<Lookup> async_lookup(Text key, AsyncLoader loader) const {
    AsyncLoad load;
    if (loader) load = [&](std::string_view k) { return load_boxed(loader, k); };
    const std::pair<Value, Source> found = co_await async_find(std::move(key), std::move(load));
    co_return unboxed(found);
  }

  /// Stores a value, and voids any load in flight. If it throws, the key is invalidated instead.
  void put(std::string_view key, const T& value) const { async_put(key, value).get(); }
  Task<> async_put(std::string_view key, const T& value) const { return store(key, &value); }

 private:
  static std::string encode(const void* value) { return TheCodec::encode(*static_cast<const T*>(value)); }
  static Value decode(std::string_view bytes) { return std::make_shared<const T>(TheCodec::decode(bytes)); }
  static Value boxed(std::optional<T> value) {
    return value ? std::make_shared<const T>(*std::move(value)) : nullptr;
  }
  static Task<Value> load_boxed(const AsyncLoader& loader, std::string_view key) {
    std::optional<T> value = co_await loader(key);
    co_return boxed(std::move(value));
  }
  static Lookup unboxed(const std::pair<Value, Source>& found) {
    const auto* value = static_cast<const T*>(found.first.get());
    return {value ? std::optional<T>(*value) : std::nullopt, found.second};
  }
  static Load erased(Loader loader) {
    if (!loader) return {};
    return [own = std::move(loader)](std::string_view key) { return boxed(own(key)); };
  }
};

}  // namespace redkit
