#pragma once

// Counters of 64 bits. All are thread-safe. No `add` is ever resent: after OutcomeUnknown it has counted
// once or not at all. One that would overflow throws ServerError and changes nothing.

#include <cstdint>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

/// Starts at 0.
class Counter {
 public:
  Counter(Client client, std::string_view name);

  /// Returns the new value.
  std::int64_t add(std::int64_t amount = 1) const { return async_add(amount).get(); }
  Task<std::int64_t> async_add(std::int64_t amount = 1) const;
  std::int64_t get() const { return async_get().get(); }
  Task<std::int64_t> async_get() const;
  void set(std::int64_t value) const { async_set(value).get(); }
  Task<> async_set(std::int64_t value) const;
  bool compare_and_set(std::int64_t expected, std::int64_t value) const {
    return async_compare_and_set(expected, value).get();
  }
  Task<bool> async_compare_and_set(std::int64_t expected, std::int64_t value) const;

 private:
  Client client_;
  std::string key_;
};

/// A counter for each period, by the server's clock. Old ones expire.
class WindowedCounter {
 public:
  WindowedCounter(Client client, std::string_view name, Periods periods);

  /// Return the period's new value. An amount for a period that has expired is dropped, and gives 0.
  std::int64_t add(std::int64_t amount = 1) const { return async_add(amount).get(); }
  Task<std::int64_t> async_add(std::int64_t amount = 1) const;
  std::int64_t add_at(Time time, std::int64_t amount) const { return async_add_at(time, amount).get(); }
  Task<std::int64_t> async_add_at(Time time, std::int64_t amount) const;

  std::int64_t get() const { return async_get().get(); }
  Task<std::int64_t> async_get() const;
  std::int64_t get_at(Time time) const { return async_get_at(time).get(); }
  Task<std::int64_t> async_get_at(Time time) const;
  /// Over each period that overlaps the time from `from` up to `to`; at most 10,000 of them.
  std::int64_t sum(Time from, Time to) const { return async_sum(from, to).get(); }
  Task<std::int64_t> async_sum(Time from, Time to) const;

 private:
  Client client_;
  std::string stem_;
  Periods periods_;
};

/// Spreads one busy counter over the servers of a Cluster.
class ShardedCounter {
 public:
  /// A reader sees only its own number of shards, so the number may grow but never shrink.
  ShardedCounter(Client client, std::string_view name, int shards = 16);

  void add(std::int64_t amount = 1) const { async_add(amount).get(); }
  Task<> async_add(std::int64_t amount = 1) const;
  /// Holds every `add` that ended before the call, and any of those during it.
  std::int64_t get() const { return async_get().get(); }
  Task<std::int64_t> async_get() const;

 private:
  Client client_;
  std::string stem_;
  int shards_;
};

}  // namespace redkit
