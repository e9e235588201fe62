#pragma once

#include <atomic>
#include <functional>

#include "lock/lease.hpp"
#include "redkit/lock.hpp"

namespace redkit {

/// One acquisition, which all of a thread's nested holds share.
struct Hold::State {
  State(const Client& client, Duration length, Moment sent, Lease::Renew renew)
      : lease(client, length, sent, std::move(renew)) {}

  /// Counts another hold, unless the last has been released.
  bool enter_again();

  Lease lease;
  std::int64_t fence = 0;
  /// Tells the servers. False if they no longer had it as ours.
  std::function<Task<bool>()> release;
  /// Tells them without waiting. Only a hold that was taken on an executor has this.
  std::function<void()> release_soon;
  std::atomic<int> holds = 1;
};

}  // namespace redkit
