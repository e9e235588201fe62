#pragma once

#include "redkit/queue.hpp"

namespace redkit {

struct ListQueueOptions {
  /// A job that is not acknowledged within this is delivered again.
  Duration lease = std::chrono::seconds{30};
  /// After so many, a job becomes a dead letter.
  int max_deliveries = 5;
  /// For a job whose handler threw. At most the lease is waited.
  Duration retry_delay = std::chrono::seconds{1};
  /// Other producers use RPUSH rather than LPUSH.
  bool pushed_right = false;
};

/// A queue on the plain list `name`, so any client can push to it. Each job goes to one worker.
class ListQueue : public Queue {
 public:
  ListQueue(Client client, std::string_view name, const ListQueueOptions& options = {});

  /// Are never resent, so they may throw OutcomeUnknown.
  void push(std::string_view payload) const;
  void push_all(std::span<const std::string> payloads) const;

  std::vector<Job> take(std::size_t most, Duration wait, const std::stop_token& stop = {}) const override;
  QueueSize size() const override;

 private:
  Command acknowledgement(std::span<const Job> jobs) const override;
  Command postponement(const Job& job, Duration delay) const override;
  Command rejection(const Job& job, std::string_view cause) const override;

  std::string key_, jobs_key_, leases_key_;
  bool pushed_right_;
};

}  // namespace redkit
