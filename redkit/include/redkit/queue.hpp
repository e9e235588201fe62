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
  std::int64_t taken = 0;  ///< And not yet acknowledged. A job that waits for its retry counts here.
  std::int64_t dead = 0;
  std::int64_t delayed = 0;  ///< Pushed with a delay, and not yet among the waiting.
};

/// What ListQueue and StreamQueue share. Each job is delivered at least once: until it is acknowledged,
/// or has become a dead letter. It is thread-safe.
class Queue {
 public:
  using AsyncHandler = std::function<Task<>(const Job& job, const std::stop_token& lost)>;

  virtual ~Queue() = default;

  /// Pushes a job that no worker gets before `delay` has passed by the server's clock. It is never resent, so
  /// it may throw OutcomeUnknown.
  void push_after(Duration delay, std::string_view payload) const { async_push_after(delay, payload).get(); }
  Task<> async_push_after(Duration delay, std::string_view payload) const;
  /// The command that pushes a job, to put in a transaction with the caller's own writes. The transaction's
  /// client must have this queue's prefix.
  Command push_command(std::string_view payload, Duration delay = {}) const;

  /// Up to `most` jobs, at most 1,000, and overdue ones first. Empty if none came within `wait`, or
  /// `stop` fired. Each is this caller's for one lease. If Redis does not answer, it can outlast `wait` by
  /// the client's timeout.
  std::vector<Job> take(std::size_t most, Duration wait, const std::stop_token& stop = {}) const {
    return async_take(most, wait).get(stop);
  }
  virtual Task<std::vector<Job>> async_take(std::size_t most, Duration wait) const = 0;

  void acknowledge(const Job& job) const { acknowledge_all({&job, 1}); }
  Task<> async_acknowledge(const Job& job) const { return async_acknowledge_all({&job, 1}); }
  void acknowledge_all(std::span<const Job> jobs) const { async_acknowledge_all(jobs).get(); }
  Task<> async_acknowledge_all(std::span<const Job> jobs) const;
  /// These three are false, and do nothing, if the job has since been acknowledged or delivered again.
  /// Starts the lease anew.
  bool extend(const Job& job) const { return async_extend(job).get(); }
  Task<bool> async_extend(const Job& job) const;
  /// Gives the job back, to be delivered after `delay`.
  bool retry(const Job& job, Duration delay = {}) const { return async_retry(job, delay).get(); }
  Task<bool> async_retry(const Job& job, Duration delay = {}) const;
  /// Makes it a dead letter.
  bool reject(const Job& job, std::string_view cause) const { return async_reject(job, cause).get(); }
  Task<bool> async_reject(const Job& job, std::string_view cause) const;

  /// Hands jobs to `handle` one at a time, renewing the lease while it runs. A job is acknowledged when it
  /// returns, and retried after a growing delay when it throws. Failures of Redis become warnings. When
  /// `stop` fires, the job in hand is finished and no other is taken.
  void work(const std::function<void(const Job&)>& handle, const std::stop_token& stop) const;
  /// `lost` fires when another worker may get the job. Its callbacks must not block.
  void work(const std::function<void(const Job&, const std::stop_token& lost)>& handle,
            const std::stop_token& stop) const;
  /// They run until they are cancelled.
  Task<> async_work(std::function<Task<>(const Job&)> handle) const;
  Task<> async_work(AsyncHandler handle) const;

  QueueSize size() const { return async_size().get(); }
  virtual Task<QueueSize> async_size() const = 0;
  /// The oldest. They stay until they are discarded or requeued.
  std::vector<DeadLetter> dead_letters(std::size_t most) const { return async_dead_letters(most).get(); }
  Task<std::vector<DeadLetter>> async_dead_letters(std::size_t most) const;
  void discard(const DeadLetter& letter) const { async_discard(letter).get(); }
  Task<> async_discard(const DeadLetter& letter) const;
  /// Makes it a job again, with all its deliveries ahead of it. False if it is no longer a dead letter, or
  /// has no payload because its entry was deleted.
  bool requeue(const DeadLetter& letter) const { return async_requeue(letter).get(); }
  Task<bool> async_requeue(const DeadLetter& letter) const;
  /// Requeues all that are dead letters now, and returns how many.
  std::int64_t requeue_dead_letters() const { return async_requeue_dead_letters().get(); }
  Task<std::int64_t> async_requeue_dead_letters() const;

 protected:
  struct Terms {
    Duration lease, retry_delay, max_retry_delay;
    int max_deliveries;
    std::string payload_field, dead_key, delayed_key;
  };

  Queue(Client client, Terms terms);
  Queue(const Queue&) = default;
  Queue& operator=(const Queue&) = default;

  Client client_;
  Terms terms_;

 private:
  Task<> finish(const Job& job, const AsyncHandler& handle) const;

  virtual Command addition(std::string_view payload) const = 0;
  virtual Command acknowledgement(std::span<const Job> jobs) const = 0;
  virtual Command postponement(const Job& job, Duration delay) const = 0;
  virtual Command rejection(const Job& job, std::string_view cause) const = 0;
  /// For up to 100 dead letters with ids in this range.
  virtual Command revival(std::string_view first, std::string_view last) const = 0;
};

}  // namespace redkit
