#pragma once

#include "base/bell.hpp"
#include "base/clock.hpp"
#include "base/tasks.hpp"

namespace redkit {

/// Pauses between looks at another's work. They grow from 1 ms to 50.
class Polling {
 public:
  Polling(TaskThread& timers, Moment deadline) : timers_(timers), deadline_(deadline) {}

  /// False, at once, if the deadline has come. Throws Unavailable if the task is cancelled.
  Task<bool> pause() {
    if (now() >= deadline_) co_return false;
    co_await sleep_until(timers_, std::min(deadline_, after(pause_)));
    throw_if_cancelled(co_await ThisContext());
    pause_ = std::min(pause_ * 2, Duration{50});
    co_return true;
  }

 private:
  TaskThread& timers_;
  Moment deadline_;
  Duration pause_{1};
};

}  // namespace redkit
