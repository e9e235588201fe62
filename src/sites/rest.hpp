#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace headcount {

using Steady = std::chrono::steady_clock;

/// Sleeps, but not past a request to stop. False after one.
inline bool rest(const std::stop_token& stop, Steady::duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace headcount
