#pragma once

#include "redkit/lock.hpp"

namespace redkit {

/// These mean what they do for a Lock.
struct SharedLockOptions {
  Duration lease = std::chrono::seconds{30};
  bool watchdog = true;
  int replicas = 0;
  Duration replica_timeout = std::chrono::seconds{1};
  Duration poll = std::chrono::seconds{1};
};

/// At most `permits` holds at one time, across threads, processes and machines. A holder that dies gives its
/// permit back within a lease. It is thread-safe.
class Semaphore {
 public:
  /// Each user applies its own number of permits, so the number can be changed while it is in use.
  Semaphore(Client client, std::string_view name, std::int64_t permits,
            const SharedLockOptions& options = {});

  /// One permit, as Lock::acquire.
  Attempt acquire(Duration wait, const std::stop_token& stop = {}) const {
    return async_acquire(wait).get(stop);
  }
  Task<Attempt> async_acquire(Duration wait) const;
  Attempt try_acquire() const { return acquire(Duration::zero()); }

  /// The permits that nobody holds.
  std::int64_t available() const { return async_available().get(); }
  Task<std::int64_t> async_available() const;

 private:
  Client client_;
  std::string key_;
  std::int64_t permits_;
  LockOptions options_;
};

}  // namespace redkit
