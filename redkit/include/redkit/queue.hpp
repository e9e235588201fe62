#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

struct Job {
  /// The same in every delivery.
  std::string id;
  std::string payload;
  /// 1 for the first.
  std::int64_t deliveries = 0;
  /// The other fields of a stream's entry.
  std::vector<std::pair<std::string, std::string>> fields;
};

struct DeadLetter {
  std::string id;
  Job job;
  std::string cause;
};

struct QueueSize {
  std::int64_t waiting = 0;
  std::int64_t taken = 0;  ///< And not yet acknowledged.
  std::int64_t dead = 0;
};

/// What ListQueue and StreamQueue share. Each job is delivered at least once: until it is acknowledged,
/// or has become a dead letter. It is thread-safe.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Up to `most` jobs, at most 1,000, and overdue ones first. Empty if none came within `wait`, or
  /// `stop` fired. Each is this caller's for one lease. If Redis does not answer, it can outlast `wait` by
  /// the client's timeout.
  virtual std::vector<Job> take(std::size_t most, Duration wait, const std::stop_token& stop = {}) const = 0;

  void acknowledge(const Job& job) const { acknowledge_all({&job, 1}); }
  void acknowledge_all(std::span<const Job> jobs) const;
  /// These three are false, and do nothing, if the job has since been acknowledged or delivered again.
  /// Starts the lease anew.
  bool extend(const Job& job) const;
  /// Gives the job back, to be delivered after `delay`, which is at most the lease.
  bool retry(const Job& job, Duration delay = {}) const;
  /// Makes it a dead letter.
  bool reject(const Job& job, std::string_view cause) const;

  /// Hands jobs to `handle` one at a time, renewing the lease while it runs. A job is acknowledged when it
  /// returns and retried when it throws. Failures of Redis become warnings. When `stop` fires, the job in
  /// hand is finished and no other is taken.
  void work(const std::function<void(const Job&)>& handle, const std::stop_token& stop) const;
  /// `lost` fires when another worker may get the job. Its callbacks must not block.
  void work(const std::function<void(const Job&, const std::stop_token& lost)>& handle,
            const std::stop_token& stop) const;

  virtual QueueSize size() const = 0;
  /// The oldest. They stay until they are discarded.
  std::vector<DeadLetter> dead_letters(std::size_t most) const;
  void discard(const DeadLetter& letter) const;

 protected:
  struct Terms {
    Duration lease, retry_delay;
    int max_deliveries;
    std::string payload_field, dead_key;
  };

  Queue(Client client, Terms terms);
  Queue(const Queue&) = default;
  Queue& operator=(const Queue&) = default;

  Client client_;
  Terms terms_;

 private:
  virtual Command acknowledgement(std::span<const Job> jobs) const = 0;
  virtual Command postponement(const Job& job, Duration delay) const = 0;
  virtual Command rejection(const Job& job, std::string_view cause) const = 0;
};

}  // namespace redkit
