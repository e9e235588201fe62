#pragma once

#include <vector>

#include "redkit/lock.hpp"

namespace redkit {

struct RedlockOptions {
  Duration lease = std::chrono::seconds{30};
  bool watchdog = true;
  /// How long one server may take to answer. It must be well below the lease.
  Duration server_timeout = std::chrono::milliseconds{500};
};

/// A lock that a majority of independent servers grant, so that it outlives the loss of a minority.
///
/// It is not reentrant, and its holds have no fencing number: fence() is 0. It excludes only while the
/// servers' clocks run evenly, and a server that lost its data stays away for one lease.
class Redlock {
 public:
  /// At least three servers, none a replica of another.
  Redlock(std::vector<Client> servers, std::string_view name, RedlockOptions options = {});

  /// As Lock::acquire. Throws Unavailable if in the last try no majority answered.
  Attempt acquire(Duration wait, const std::stop_token& stop = {}) const {
    return async_acquire(wait).get(stop);
  }
  Task<Attempt> async_acquire(Duration wait) const;
  Attempt try_acquire() const { return acquire(Duration::zero()); }

 private:
  std::vector<Client> servers_;
  std::string key_;
  RedlockOptions options_;
};

}  // namespace redkit
