#pragma once

// Lets Boost.Asio's coroutines await a redkit::Task, and lets redkit await theirs. This is the only header
// that needs more than the standard library, and redkit.hpp leaves it out.

#include <functional>
#include <list>
#include <mutex>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/version.hpp>

#include "redkit/task.hpp"

#if BOOST_VERSION < 108500
namespace boost::asio::detail {

/// Boost 1.81 applies this operator by mistake when a coroutine awaits an operation that gives an
/// exception_ptr and a value, and does not compile without it.
template <class Result>
  requires requires(Result result) {
    std::exception_ptr(*result.ex_);
    result.value_;
  }
bool operator*(const Result& result) {
  return *result.ex_ != nullptr;
}

}  // namespace boost::asio::detail
#endif

namespace redkit {
namespace detail {

namespace asio = boost::asio;
using Strand = asio::strand<asio::any_io_executor>;

/// One operation's executor. It keeps the execution context running until it is closed.
class AsioExecutor final : public Executor {
 public:
  explicit AsioExecutor(const asio::any_io_executor& executor)
      : executor_(asio::prefer(executor, asio::execution::outstanding_work.tracked)) {}

  void post(std::coroutine_handle<> coroutine) override {
    run([coroutine] { coroutine.resume(); });
  }
  template <class Function>
  void run(Function function) {
    const std::lock_guard lock(mutex_);
    if (executor_) asio::post(executor_, std::move(function));
  }
  /// redkit's threads may still hold this object when the execution context is gone.
  asio::any_io_executor close() {
    const std::lock_guard lock(mutex_);
    return std::exchange(executor_, nullptr);
  }
  /// Only for the operation itself, while it runs.
  const asio::any_io_executor& get() const { return executor_; }

 private:
  std::mutex mutex_;
  asio::any_io_executor executor_;
};

/// Owns the unfinished operations of an execution context, so that those are destroyed with it. Thread-safe.
class Operations final : public asio::execution_context::service {
 public:
  using List = std::list<std::shared_ptr<void>>;
  using key_type = Operations;
  static inline asio::execution_context::id id;

  explicit Operations(asio::execution_context& context) : service(context) {}
  static Operations& of(const asio::any_io_executor& executor) {
    return asio::use_service<Operations>(asio::query(executor, asio::execution::context));
  }

  List::iterator add(std::shared_ptr<void> operation) {
    const std::lock_guard lock(mutex_);
    return operations_.insert(operations_.end(), std::move(operation));
  }
  void remove(List::iterator place) {
    List removed;  // Destroyed after the lock is let go.
    const std::lock_guard lock(mutex_);
    removed.splice(removed.end(), operations_, place);
  }

  /// A cache's loader runs on a strand of its own, by which the calls that it makes are known. The note lasts
  /// until the handle is gone.
  std::shared_ptr<void> note_loading(const Strand& strand, const std::vector<const void*>& loading) {
    const std::lock_guard lock(mutex_);
    const auto place = loaders_.emplace(loaders_.end(), strand, loading);
    return {nullptr, [this, place](void*) {
              const std::lock_guard again(mutex_);
              loaders_.erase(place);
            }};
  }
  std::vector<const void*> loading_on(const asio::any_io_executor& executor) {
    const std::lock_guard lock(mutex_);
    for (const auto& [strand, loading] : loaders_) {
      if (strand == executor) return loading;
    }
    return {};
  }

 private:
  void shutdown() override {
    // The newest first, since it may run within an older one.
    while (!operations_.empty()) remove(std::prev(operations_.end()));
  }

  std::mutex mutex_;
  List operations_;
  std::list<std::pair<asio::any_io_executor, std::vector<const void*>>> loaders_;
};

template <class T, class Handler>
class Operation {
 public:
  Operation(Task<T> task, Handler handler, const asio::any_io_executor& executor)
      : handler_(std::move(handler)),
        operations_(Operations::of(executor)),
        executor_(std::make_shared<AsioExecutor>(executor)),
        context_{executor_, {}, operations_.loading_on(executor)},
        task_(std::move(task)) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() { executor_->close(); }

  static void start(Task<T> task, Handler handler) {
    asio::any_io_executor executor = asio::system_executor();
    if constexpr (kRunsOnItsExecutor) executor = asio::get_associated_executor(handler);
    const auto self = std::make_shared<Operation>(std::move(task), std::move(handler), executor);
    self->place_ = self->operations_.add(self);
    if (auto slot = asio::get_associated_cancellation_slot(self->handler_); slot.is_connected()) {
      std::stop_source source;
      self->context_.stop = source.get_token();
      // A call that is cut short may have run, which only terminal cancellation allows.
      slot.assign([source](asio::cancellation_type type) mutable {
        if ((type & asio::cancellation_type::terminal) != asio::cancellation_type::none)
          source.request_stop();
      });
    }
    if (self->task_.start(self->context_, ended, self.get())) ended(self.get());
  }

 private:
  static constexpr bool kRunsOnItsExecutor = [] {
    using Own = asio::associated_executor_t<Handler>;
    return asio::can_query_v<Own, asio::execution::context_as_t<asio::execution_context&>>;
  }();

  /// The handler runs outside the task, so that its exception leaves `run` as with any other operation.
  static void ended(void* operation) {
    auto* self = static_cast<Operation*>(operation);
    std::shared_ptr(self->executor_)->run([self] { self->finish(); });
  }

  void finish() {
    std::exception_ptr failure;
    std::conditional_t<std::is_void_v<T>, std::tuple<>, std::tuple<T>> value;
    try {
      if constexpr (std::is_void_v<T>) {
        task_.result();
      } else {
        std::get<0>(value) = task_.result();
      }
    } catch (...) {
      failure = std::current_exception();
    }
    asio::get_associated_cancellation_slot(handler_).clear();
    const auto executor = asio::get_associated_executor(handler_);
    auto complete = [handler = std::move(handler_), failure, result = std::move(value)]() mutable {
      std::apply(std::move(handler), std::tuple_cat(std::tuple(std::move(failure)), std::move(result)));
    };
    const asio::any_io_executor work = executor_->close();
    operations_.remove(place_);
    if constexpr (kRunsOnItsExecutor) {
      complete();
    } else {
      asio::dispatch(executor, std::move(complete));
    }
  }

  Handler handler_;
  Operations& operations_;
  Operations::List::iterator place_;
  std::shared_ptr<AsioExecutor> executor_;
  Context context_;
  Task<T> task_;
};

/// Runs an Asio coroutine for a task, on a strand within the task's executor.
class Spawn {
 public:
  explicit Spawn(asio::awaitable<void> work) : work_(std::move(work)) {}

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> self) {
    const Context& context = *self.promise().context;
    const auto executor = std::dynamic_pointer_cast<AsioExecutor>(context.executor);
    if (!executor) throw std::logic_error("a task that runs an Asio coroutine must be started by Asio");
    const Strand strand(executor->get());
    if (!context.loading.empty()) note_ = Operations::of(strand).note_loading(strand, context.loading);
    on_stop_.emplace(context.stop,
                     [strand, state = state_] { asio::post(strand, [state] { state->cancel(); }); });
    asio::post(strand, [strand, executor, self, state = state_, work = std::move(work_)]() mutable {
      auto done = [executor, self, state](std::exception_ptr failure) {
        state->failure = std::move(failure);
        state->over = true;
        executor->post(self);
      };
      asio::co_spawn(strand, std::move(work),
                     asio::bind_cancellation_slot(state->signal.slot(), std::move(done)));
      if (state->cancelled) state->cancel();
    });
  }
  void await_resume() {
    if (state_->failure) std::rethrow_exception(std::exchange(state_->failure, nullptr));
  }

 private:
  struct State {
    void cancel() {
      cancelled = true;
      if (!over) signal.emit(asio::cancellation_type::terminal);
    }

    asio::cancellation_signal signal;
    std::exception_ptr failure;
    bool cancelled = false, over = false;
  };

  asio::awaitable<void> work_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
  std::shared_ptr<void> note_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

template <class T>
struct Completion {
  using Signature = void(std::exception_ptr, T);
};
template <>
struct Completion<void> {
  using Signature = void(std::exception_ptr);
};

template <class T>
struct Initiate {
  template <class Handler>
  void operator()(Handler handler, Task<T> task) const {
    Operation<T, Handler>::start(std::move(task), std::move(handler));
  }
};

}  // namespace detail

template <class T>
struct AsioInitiation {
  template <class CompletionToken>
  static auto initiate(Task<T> task, CompletionToken&& token)
      -> decltype(boost::asio::async_initiate<CompletionToken, typename detail::Completion<T>::Signature>(
          detail::Initiate<T>(), token, std::move(task))) {
    return boost::asio::async_initiate<CompletionToken, typename detail::Completion<T>::Signature>(
        detail::Initiate<T>(), token, std::move(task));
  }
};

template <class T>
struct TaskAdapter<boost::asio::awaitable<T>> {
  static Task<T> to_task(boost::asio::awaitable<T> work) {
    if constexpr (std::is_void_v<T>) {
      detail::Spawn spawn(std::move(work));
      co_await spawn;
    } else {
      std::optional<T> result;
      detail::Spawn spawn(store(std::move(work), result));
      co_await spawn;
      co_return std::move(*result);
    }
  }

 private:
  template <class Result>
  static boost::asio::awaitable<void> store(boost::asio::awaitable<Result> work,
                                            std::optional<Result>& result) {
    result.emplace(co_await std::move(work));
  }
};

}  // namespace redkit
