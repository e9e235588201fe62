#pragma once

// Internal to this folder.

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <deque>
#include <functional>

#include "http/stream.hpp"

namespace headcount::http {

/// One timer for all the WebSockets of a loop. Their messages then go out in a burst, which costs far fewer
/// wake-ups on both sides than a timer for each would. Only the loop's thread may use it.
class BatchTimer {
 public:
  explicit BatchTimer(asio::io_context& context) : timer_(context) {}

  /// Calls `step` once, at the next tick.
  void join(std::function<void()> step) {
    steps_.push_back(std::move(step));
    if (!std::exchange(running_, true)) wait_from(std::chrono::steady_clock::now());
  }

  /// Changes this close together share a message.
  static constexpr std::chrono::milliseconds kInterval{25};

 private:
  /// Steps run in batches of this size, so that requests are served in between.
  static constexpr std::size_t kStepsAtOnce = 128;

  void wait_from(std::chrono::steady_clock::time_point last) {
    timer_.expires_at(last + kInterval);
    timer_.async_wait([this](beast::error_code) { run(steps_.size(), std::chrono::steady_clock::now()); });
  }

  /// Runs the first `due` steps. Steps that join meanwhile wait for the next tick.
  void run(std::size_t due, std::chrono::steady_clock::time_point began) {
    for (std::size_t taken = 0; due > 0 && taken < kStepsAtOnce; ++taken, --due) {
      const std::function<void()> step = std::move(steps_.front());
      steps_.pop_front();
      step();
    }
    if (due > 0) return asio::post(timer_.get_executor(), [this, due, began] { run(due, began); });
    running_ = !steps_.empty();
    if (running_) wait_from(began);
  }

  asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>,
                             Executor>
      timer_;
  std::deque<std::function<void()>> steps_;
  bool running_ = false;
};

}  // namespace headcount::http
