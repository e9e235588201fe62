#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "base/outage.hpp"
#include "lock/lease.hpp"
#include "redkit/cache_options.hpp"

namespace redkit {

/// A cache's keys in Redis. An outage is a result here; other failures throw. Arguments must outlive the
/// tasks. Thread-safe.
class Entries {
 public:
  struct Read {
    enum class State : std::uint8_t { value, absent, loading, claimed, missing, uncacheable, full, down };

    State state = State::down;
    Duration ttl{};
    std::string bytes;  ///< The value, or the token of whoever is loading or found it uncacheable.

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
  /// Throws Unavailable if it is cancelled.
  Task<Read> read(const Key& entry, std::string_view token = {}, Duration least_ttl = {});
  Lease::Renew renewal(const Key& entry, std::string_view token) const;

  // These three end a load, and cannot be cancelled.
  /// Stores bytes, or else absence; with no TTL, nothing. False if the token is void or Redis is down.
  Task<bool> fill(const Key& entry, std::string_view token, Duration ttl,
                  const std::optional<std::string>& bytes);
  /// Tells the readers who wait, for a moment, that each must load for itself.
  Task<bool> mark_uncacheable(const Key& entry, std::string_view token);
  Task<Reply> withdraw(const Key& entry, std::string_view token);

  /// As `fill` without a token, but it throws in an outage too.
  Task<> put(std::string_view key, Duration ttl, const std::string& bytes);
  Task<bool> guard_denies(std::string_view key);

  enum class Erasing : std::uint8_t {
    first,   ///< It spares servers that are down.
    repeat,  ///< It also spares values that were put, which is then since the first time.
    owed     ///< It spares nothing.
  };
  /// Gives the keys that are not certainly gone.
  Task<std::vector<std::string>> erase(std::span<const std::string> keys, Erasing how);
  /// Both are false after any failure.
  Task<bool> erase_all(Erasing how);
  Task<bool> clear_guard();

 private:
  std::uint8_t shard_of(const Command& command) const;
  Task<Reply> call(Command command);
  Task<bool> end_load(Command command, Key entry, std::string token);
  void note_failure(std::uint8_t shard, std::string_view cause);
  Task<bool> tell_guard(std::span<const std::string> keys, bool insist);
  /// For each, whether it is gone.
  Task<std::vector<bool>> unlink(const std::vector<Key>& keys, Erasing how);
  std::vector<Key> copies_of(std::string_view key) const;
  Task<> erase_matching(const std::string& stem, Erasing how) const;

  Client client_;
  const CacheOptions& options_;
  std::optional<BloomFilter> guard_;
  std::string stem_, copy_stem_;
  Outage outage_, guard_outage_;
  std::atomic<std::int64_t> failures_ = 0;
  std::atomic<bool> told_of_refusal_ = false, told_of_guard_ = false;
};

}  // namespace redkit
