#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "base/outage.hpp"
#include "lock/lease.hpp"
#include "redkit/cache_options.hpp"

namespace redkit {

/// A cache's keys in Redis. An outage is a result here; other failures throw. Thread-safe.
class Entries {
 public:
  struct Read {
    enum class State : std::uint8_t { value, absent, loading, claimed, missing, full, down };

    State state = State::down;
    Duration ttl{};
    std::string bytes;  ///< The value, or the token of whoever is loading.

    bool is_hit() const { return state == State::value || state == State::absent; }
  };

  /// The options must outlive it.
  Entries(const Client& client, std::string_view name, const CacheOptions& options);

  const Client& client() const { return client_; }
  /// What every key starts with, but for those of copies.
  const std::string& stem() const { return stem_; }
  Key key_of(std::string_view key) const { return Key(std::string(stem_).append(key)); }
  Key copy_of(std::string_view key, std::int64_t copy) const;

  /// False during an outage of the key's server, but for a try now and then.
  bool worth_trying(std::string_view key);
  std::int64_t failures() const { return failures_; }

  /// With a token, it claims the load on a miss. A value with no more than `least_ttl` left is a miss.
  Read read(const Key& entry, std::string_view token = {}, Duration least_ttl = {});
  Lease::Renew renewal(const Key& entry, std::string_view token) const;
  /// Stores bytes, or else absence; with no TTL, nothing. False if the token is void or Redis is down.
  bool fill(const Key& entry, std::string_view token, Duration ttl, const std::optional<std::string>& bytes);
  /// As `fill` without a token, but it throws in an outage too.
  void put(std::string_view key, Duration ttl, const std::string& bytes);
  void withdraw(const Key& entry, std::string_view token);
  bool guard_denies(std::string_view key);

  /// Gives the keys that are not certainly gone. Unless it must `insist`, it spares servers that are down.
  std::vector<std::string> erase(std::span<const std::string> keys, bool insist = false);
  /// False after any failure.
  bool erase_all(bool with_guard);

 private:
  std::uint8_t shard_of(const Command& command) const;
  Reply call(Command command);
  void note_failure(std::uint8_t shard, std::string_view cause);
  bool tell_guard(std::span<const std::string> keys, bool insist);
  /// For each, whether it is gone.
  std::vector<bool> unlink(const std::vector<Key>& keys, bool insist);
  std::vector<Key> copies_of(std::string_view key) const;
  void erase_matching(const std::string& stem) const;

  Client client_;
  const CacheOptions& options_;
  std::optional<BloomFilter> guard_;
  std::string stem_, copy_stem_;
  Outage outage_, guard_outage_;
  std::atomic<std::int64_t> failures_ = 0;
};

}  // namespace redkit
