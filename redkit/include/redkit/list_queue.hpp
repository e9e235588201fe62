#pragma once

#include "redkit/queue.hpp"

namespace redkit {

struct ListQueueOptions {
  /// A job that is not acknowledged within this is delivered again.
  Duration lease = std::chrono::seconds{30};
  /// After so many, a job becomes a dead letter. With the default delays, that takes about seven hours.
  int max_deliveries = 20;
  /// For a job whose handler threw. It doubles at each delivery, and a random part of up to a fifth is left
  /// out.
  Duration retry_delay = std::chrono::seconds{1};
  /// Other producers use RPUSH rather than LPUSH.
  bool pushed_right = false;
  /// The delay doubles up to this, unless `retry_delay` is longer.
  Duration max_retry_delay = std::chrono::hours{1};
};

/// A queue on the plain list `name`, so any client can push to it. Each job goes to one worker.
class ListQueue : public Queue {
 public:
  ListQueue(Client client, std::string_view name, const ListQueueOptions& options = {});

  /// Are never resent, so they may throw OutcomeUnknown.
  void push(std::string_view payload) const { async_push(payload).get(); }
  Task<> async_push(std::string_view payload) const;
  void push_all(std::span<const std::string> payloads) const { async_push_all(payloads).get(); }
  Task<> async_push_all(std::span<const std::string> payloads) const;

  Task<std::vector<Job>> async_take(std::size_t most, Duration wait) const override;
  Task<QueueSize> async_size() const override;

 private:
  Command addition(std::string_view payload) const override;
  Command acknowledgement(std::span<const Job> jobs) const override;
  Command postponement(const Job& job, Duration delay) const override;
  Command rejection(const Job& job, std::string_view cause) const override;
  Command revival(std::string_view first, std::string_view last) const override;

  std::string key_, jobs_key_, leases_key_;
  bool pushed_right_;
};

}  // namespace redkit
