#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "base/task_thread.hpp"
#include "redkit/task.hpp"

namespace redkit {

/// Wakes one waiting task. A ring while nobody waits is kept for the next wait. Any thread may ring, the
/// loop's too. A task with an executor needs one that a shared_ptr owns.
class Bell : public std::enable_shared_from_this<Bell> {
 public:
  void ring();

  /// Ends at a ring, at `time`, or when the task is cancelled, and now and then for no reason.
  Task<> wait_until(TaskThread& timers, Moment time);
  /// Waits until `ready`, which is asked at each ring. False if the time or the cancellation comes first.
  Task<bool> wait_for(TaskThread& timers, Moment time, std::function<bool()> ready);

 private:
  class Wait;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool rung_ = false;
  std::shared_ptr<Executor> executor_;
  std::coroutine_handle<> waiter_;
};

/// False if the task was cancelled.
Task<bool> sleep_until(TaskThread& timers, Moment time);

}  // namespace redkit
