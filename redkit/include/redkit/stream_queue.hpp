#pragma once

#include <memory>

#include "redkit/queue.hpp"

namespace redkit {

struct StreamQueueOptions {
  /// Each group gets every job. It is made when first used, and starts at the oldest entry.
  std::string group = "workers";
  /// The field of an entry that holds the payload.
  std::string field = "payload";
  /// A job that is not acknowledged within this is delivered again. A group's workers must agree on it.
  Duration lease = std::chrono::seconds{30};
  /// After so many, a job becomes a dead letter. With the default delays, that takes about seven hours.
  int max_deliveries = 20;
  /// For a job whose handler threw. It doubles at each delivery, and a random part of up to a fifth is left
  /// out.
  Duration retry_delay = std::chrono::seconds{1};
  /// The delay doubles up to this, unless `retry_delay` is longer.
  Duration max_retry_delay = std::chrono::hours{1};
};

/// A queue on the plain stream `name`, so any client can add to it. An entry that is deleted while it is
/// taken becomes a dead letter with the cause "deleted" and no payload.
class StreamQueue : public Queue {
 public:
  StreamQueue(Client client, std::string_view name, const StreamQueueOptions& options = StreamQueueOptions());

  /// Returns the job's id. Is never resent, so it may throw OutcomeUnknown.
  std::string push(std::string_view payload) const { return async_push(payload).get(); }
  Task<std::string> async_push(std::string_view payload) const&;
#if __GNUC__ == 12 && !defined(__clang__)
  /// GCC 12 would destroy options in braces twice, so give the queue a name first.
  Task<std::string> async_push(std::string_view payload) const&& = delete;
#endif

  Task<std::vector<Job>> async_take(std::size_t most, Duration wait) const override;
  /// Where entries were deleted out of turn, `waiting` is counted only up to 10,000.
  Task<QueueSize> async_size() const override;

  /// Makes the group now, so that `trim` waits for it.
  void create_group() const { async_create_group().get(); }
  Task<> async_create_group() const;
  /// Up to 1,000 entries after an id, or after "0". No group is affected.
  std::vector<Job> read_after(std::string_view id, std::size_t most) const {
    return async_read_after(id, most).get();
  }
  Task<std::vector<Job>> async_read_after(std::string_view id, std::size_t most) const;
  /// Delivers every entry after an id, or after "0", to this group again. It never skips one.
  void replay_after(std::string_view id) const { async_replay_after(id).get(); }
  Task<> async_replay_after(std::string_view id) const;
  /// Removes the entries that every group has acknowledged, but for those younger than `keep`. Returns
  /// how many. With no group it removes none.
  std::int64_t trim(Duration keep = {}) const { return async_trim(keep).get(); }
  Task<std::int64_t> async_trim(Duration keep = {}) const;

 private:
  struct Reclaiming;

  Command addition(std::string_view payload) const override;
  Command acknowledgement(std::span<const Job> jobs) const override;
  Command postponement(const Job& job, Duration delay) const override;
  Command rejection(const Job& job, std::string_view cause) const override;
  Command revival(std::string_view first, std::string_view last) const override;

  std::string key_, retries_key_, group_, consumer_;
  std::shared_ptr<Reclaiming> reclaiming_;
};

}  // namespace redkit
