#include "base/bell.hpp"

#include "base/clock.hpp"

namespace redkit {

/// Suspends a task that has an executor. Its destructor also covers a task that is destroyed while it waits.
class Bell::Wait {
 public:
  Wait(Bell& bell, TaskThread& timers, Moment time, const Context& context)
      : bell_(bell), timers_(timers), context_(context), on_stop_(context.stop, Ring{&bell}) {
    if (time != Moment::max()) timer_ = timers.at(time, [own = bell.shared_from_this()] { own->ring(); });
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    if (timer_) timers_.cancel(*timer_);
    const std::lock_guard lock(bell_.mutex_);
    bell_.executor_.reset();
    bell_.rung_ = false;
  }

  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> task) {
    Bell& bell = bell_;
    const std::lock_guard lock(bell.mutex_);
    if (bell.rung_) return false;
    bell.executor_ = context_.executor;
    bell.waiter_ = task;
    return true;
  }
  void await_resume() const noexcept {}

 private:
  struct Ring {
    Bell* bell;
    void operator()() const { bell->ring(); }
  };

  Bell& bell_;
  TaskThread& timers_;
  const Context& context_;
  std::stop_callback<Ring> on_stop_;
  std::optional<TaskThread::Id> timer_;
};

void Bell::ring() {
  std::unique_lock lock(mutex_);
  rung_ = true;
  changed_.notify_all();
  const std::shared_ptr<Executor> executor = std::move(executor_);
  const std::coroutine_handle<> waiter = waiter_;
  lock.unlock();
  if (executor) executor->post(waiter);
}

Task<> Bell::wait_until(TaskThread& timers, Moment time) {
  const Context& context = co_await ThisContext();
  if (context.executor) {
    Wait wait(*this, timers, time, context);
    co_await wait;
    co_return;
  }
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, context.stop, std::min(time, after(kLongest)),
                      [&] { return std::exchange(rung_, false); });
}

Task<bool> Bell::wait_for(TaskThread& timers, Moment time, std::function<bool()> ready) {
  const Context& context = co_await ThisContext();
  while (!ready()) {
    if (now() >= time || context.stop.stop_requested()) co_return false;
    co_await wait_until(timers, time);
  }
  co_return true;
}

Task<bool> sleep_until(TaskThread& timers, Moment time) {
  const Context& context = co_await ThisContext();
  const auto bell = std::make_shared<Bell>();
  co_await bell->wait_until(timers, time);
  co_return !context.stop.stop_requested();
}

}  // namespace redkit
