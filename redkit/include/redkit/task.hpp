#pragma once

// The form in which every pattern's logic is written. See docs/coroutines.md.

#include <atomic>
#include <concepts>
#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace redkit {

/// Where a task goes on after a wait. redkit/asio.hpp has one for Asio.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Has the coroutine resumed later, and never within this call. Any thread may call it. It must be quick.
  virtual void post(std::coroutine_handle<> coroutine) = 0;
};

/// What a task shares with the tasks that it awaits.
struct Context {
  /// With none, each wait blocks the thread.
  std::shared_ptr<Executor> executor;
  /// Cancels the task.
  std::stop_token stop;
  /// The caches from within whose loaders the task runs.
  std::vector<const void*> loading;
};

/// A task's own copy of some text, so that the caller's need not outlive it.
struct Text : std::string {
  Text() = default;
  Text(std::string text) : std::string(std::move(text)) {}
  Text(std::string_view text) : std::string(text) {}
  Text(const char* text) : std::string(text) {}
};

template <class T = void>
class Task;

/// Specialise it, with a static function `to_task`, for another library's coroutine type. A function that
/// returns such a coroutine can then be given where one that returns a Task is wanted.
template <class Foreign>
struct TaskAdapter;

/// redkit/asio.hpp defines it.
template <class T>
struct AsioInitiation;

namespace detail {

struct PromiseBase {
  struct Finish {
    bool await_ready() const noexcept { return false; }
    template <class Promise>
    void await_suspend(std::coroutine_handle<Promise> self) const noexcept {
      PromiseBase& promise = self.promise();
      if (promise.other_came.exchange(true, std::memory_order_acq_rel)) promise.done(promise.waiter);
    }
    void await_resume() const noexcept {}
  };

  std::suspend_always initial_suspend() const noexcept { return {}; }
  Finish final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { failure = std::current_exception(); }

  const Context* context = nullptr;
  void (*done)(void* waiter) = nullptr;
  void* waiter = nullptr;
  /// The task's end races with the return of `start`, and the second to come goes on. Unlike symmetric
  /// transfer, this keeps the stack flat in a build that is not optimised.
  std::atomic<bool> other_came = false;
  std::exception_ptr failure;
};

template <class T>
struct Promise : PromiseBase {
  Task<T> get_return_object() { return Task<T>(std::coroutine_handle<Promise>::from_promise(*this)); }
  template <std::convertible_to<T> Result = T>
  void return_value(Result&& result) {
    value.emplace(std::forward<Result>(result));
  }

  std::optional<T> value;
};

template <>
struct Promise<void> : PromiseBase {
  Task<void> get_return_object();
  void return_void() const noexcept {}
};

}  // namespace detail

/// A call that has not started. Await it from another Task, or from an Asio coroutine with redkit/asio.hpp,
/// or block for it with `get`. It runs once.
///
/// It has its own copy of its arguments, but the object that made it must outlive it.
template <class T>
class [[nodiscard]] Task {
 public:
  using promise_type = detail::Promise<T>;

  template <class Foreign>
    requires requires { sizeof(TaskAdapter<Foreign>); }
  Task(Foreign foreign) : Task(TaskAdapter<Foreign>::to_task(std::move(foreign))) {}
  Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(coroutine_, other.coroutine_);
    return *this;
  }
  ~Task() {
    if (coroutine_) coroutine_.destroy();
  }

  /// Runs it on this thread, and returns its result or throws its failure.
  T get(const std::stop_token& stop = {}) && {
    const Context context{nullptr, stop, {}};
    // Only a foreign awaitable can suspend a task that has no executor, and nothing would wait for it.
    if (!start(context, nullptr, nullptr)) std::terminate();
    return result();
  }

  /// Starts it as an Asio operation with the signature `void(std::exception_ptr, T)`.
  template <class CompletionToken, class Result = T>
  auto operator()(CompletionToken&& token) && -> decltype(AsioInitiation<Result>::initiate(
      std::declval<Task<Result>>(), std::forward<CompletionToken>(token))) {
    return AsioInitiation<Result>::initiate(std::move(*this), std::forward<CompletionToken>(token));
  }

  /// Has it run in this context, which must outlive it, in place of that of whoever starts it.
  Task in(const Context& context) && {
    coroutine_.promise().context = &context;
    return std::move(*this);
  }

  /// For adapters. Returns true if it has ended. Otherwise `done(waiter)` runs when it ends.
  bool start(const Context& context, void (*done)(void* waiter), void* waiter) {
    promise_type& promise = coroutine_.promise();
    if (!promise.context) promise.context = &context;
    promise.done = done;
    promise.waiter = waiter;
    coroutine_.resume();
    return promise.other_came.exchange(true, std::memory_order_acq_rel);
  }
  /// Once it has ended, returns its result or throws its failure.
  T result() {
    promise_type& promise = coroutine_.promise();
    if (promise.failure) std::rethrow_exception(std::exchange(promise.failure, nullptr));
    if constexpr (!std::is_void_v<T>) return std::move(*promise.value);
  }

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> caller) {
    const auto resume = [](void* waiter) { std::coroutine_handle<>::from_address(waiter).resume(); };
    return !start(*caller.promise().context, resume, caller.address());
  }
  T await_resume() { return result(); }

 private:
  friend promise_type;
  explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}

  std::coroutine_handle<promise_type> coroutine_;
};

inline Task<void> detail::Promise<void>::get_return_object() {
  return Task<void>(std::coroutine_handle<Promise>::from_promise(*this));
}

/// Within a Task, `co_await ThisContext()` gives its context.
class ThisContext {
 public:
  ThisContext() = default;

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
    context_ = self.promise().context;
    return false;
  }
  const Context& await_resume() const noexcept { return *context_; }

 private:
  const Context* context_ = nullptr;
};

}  // namespace redkit
