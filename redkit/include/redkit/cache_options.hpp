#pragma once

#include <cstdint>
#include <optional>

#include "redkit/bloom_filter.hpp"

namespace redkit {

struct CacheOptions {
  enum class Local : std::uint8_t { off, hot_keys, all };

  /// Stands for a fifth of `ttl`, and at most a minute.
  static constexpr Duration kScaledToTtl = Duration::min();

  /// A value stays for `ttl` and a random part of `jitter`, so that values loaded together expire apart.
  Duration ttl = std::chrono::seconds{300};
  Duration jitter = kScaledToTtl;
  /// For the news that there is no value. Zero does not cache it.
  Duration absent_ttl = kScaledToTtl;
  /// A value that is read within this of its end is loaded again in the background. It needs the cache's
  /// own loader.
  Duration refresh_ahead{};
  /// Each invalidation is repeated after this, for loaders that read a lagging replica. Zero for never.
  /// The repeat spares a value that was `put` meanwhile.
  Duration second_delete = std::chrono::milliseconds{500};
  /// A larger value is returned but not cached.
  std::size_t max_value_bytes = std::size_t{1} << 20;

  /// The most loaders that this object runs at once. A load from within a loader uses that loader's turn.
  int max_loaders = 64;
  /// How long a reader waits for another's load, or for its turn to load, before it throws Timeout.
  Duration wait = std::chrono::seconds{10};
  /// How long a key waits for a loader whose process has died.
  Duration load_lease = std::chrono::seconds{5};
  /// Keys that it calls absent are not loaded. Invalidating a key adds it to the filter.
  std::optional<BloomFilter> guard;

  /// Which values are also kept in this process, where the server's messages keep them current.
  Local local = Local::off;
  Duration local_ttl = std::chrono::seconds{60};
  /// The bounds of what is kept in this process, stale values too. Bytes are those of keys and encodings.
  std::size_t local_entries = 10'000;
  std::size_t local_bytes = std::size_t{64} << 20;

  /// A key is hot from so many reads a second by this object.
  int hot_reads = 100;
  /// A hot key is read from so many copies, spread over a Cluster. All users of the cache must agree on
  /// it. Not with `local`.
  int copies = 1;

  /// Redis is down if it takes longer than this. Readers then go to the loader.
  Duration timeout = std::chrono::seconds{1};
  /// While Redis is down, a value that this object has seen is served if it was current within this.
  Duration stale_for{};
};

}  // namespace redkit
