#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

#include "redkit/time.hpp"

namespace redkit {

/// Wakes one waiter. A ring while nobody waits is kept for the next wait.
class Bell {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    changed_.notify_all();
  }

  void wait_until(Moment time, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, time, [&] { return std::exchange(rung_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool rung_ = false;
};

}  // namespace redkit
