#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

struct WriteBehindOptions {
  /// So many replicas must have a batch before the database gets it. Otherwise a failover can bring its
  /// amounts back, to be counted again.
  int replicas = 0;
};

/// Counters that gather in Redis and move to a database in numbered batches. No crash of a flushing
/// process loses or doubles an amount. It is thread-safe, and any number of processes may flush.
class WriteBehindCounters {
 public:
  using Amounts = std::map<std::string, std::int64_t>;
  struct Batch {
    std::int64_t number = 0;
    Amounts amounts;
  };
  /// Must do this in one transaction: if the batch's number is greater than the one that the database
  /// has recorded, add the amounts and record the number. It throws if it cannot.
  using Store = std::function<void(const Batch&)>;
  /// Cancellation does not reach it.
  using AsyncStore = std::function<Task<>(const Batch&)>;

  WriteBehindCounters(Client client, std::string_view name, WriteBehindOptions options = {});

  /// Is never resent, so it may throw OutcomeUnknown.
  void add(std::string_view counter, std::int64_t amount = 1) const { async_add(counter, amount).get(); }
  Task<> async_add(std::string_view counter, std::int64_t amount = 1) const;
  /// The same for many counters, in one round trip and one step.
  void add_all(const Amounts& amounts) const { async_add_all(amounts).get(); }
  Task<> async_add_all(const Amounts& amounts) const;
  /// What the database lacks of a counter, given the batch number that it has recorded.
  std::int64_t unflushed(std::string_view counter, std::int64_t recorded_batch) const {
    return async_unflushed(counter, recorded_batch).get();
  }
  Task<std::int64_t> async_unflushed(std::string_view counter, std::int64_t recorded_batch) const;

  /// Stores all that was added before the call. Returns the number of batches.
  int flush(const Store& store) const;
  Task<int> async_flush(AsyncStore store) const;
  /// Flushes at intervals, and once more when `stop` fires. Failures become warnings, and are retried.
  void flush_every(Duration interval, const Store& store, const std::stop_token& stop) const;
  Task<> async_flush_every(Duration interval, AsyncStore store) const;

 private:
  Client client_;
  std::string stem_;
  WriteBehindOptions options_;
};

}  // namespace redkit
