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
  /// After so many, a job becomes a dead letter.
  int max_deliveries = 5;
  /// For a job whose handler threw. At most the lease is waited.
  Duration retry_delay = std::chrono::seconds{1};
};

/// A queue on the plain stream `name`, so any client can add to it. An entry that is deleted while it is
/// taken becomes a dead letter with the cause "deleted" and no payload.
class StreamQueue : public Queue {
 public:
  StreamQueue(Client client, std::string_view name, const StreamQueueOptions& options = {});

  /// Returns the job's id. Is never resent, so it may throw OutcomeUnknown.
  std::string push(std::string_view payload) const;

  std::vector<Job> take(std::size_t most, Duration wait, const std::stop_token& stop = {}) const override;
  /// Where entries were deleted out of turn, `waiting` is counted only up to 10,000.
  QueueSize size() const override;

  /// Makes the group now, so that `trim` waits for it.
  void create_group() const;
  /// Up to 1,000 entries after an id, or after "0". No group is affected.
  std::vector<Job> read_after(std::string_view id, std::size_t most) const;
  /// Delivers every entry after an id, or after "0", to this group again. It never skips one.
  void replay_after(std::string_view id) const;
  /// Removes the entries that every group has acknowledged, but for those younger than `keep`. Returns
  /// how many. With no group it removes none.
  std::int64_t trim(Duration keep = {}) const;

 private:
  struct Reclaiming;

  Command acknowledgement(std::span<const Job> jobs) const override;
  Command postponement(const Job& job, Duration delay) const override;
  Command rejection(const Job& job, std::string_view cause) const override;

  std::string key_, group_, consumer_;
  std::shared_ptr<Reclaiming> reclaiming_;
};

}  // namespace redkit
