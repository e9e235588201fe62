#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

/// One hold on a lock or a semaphore, given up when it goes out of scope. It may be moved to another thread.
class Hold {
 public:
  struct State;

  explicit Hold(std::shared_ptr<State> state);
  Hold(Hold&&) noexcept;
  Hold& operator=(Hold&&) noexcept;
  /// Releases without throwing. If Redis cannot be told, the lock ends with its lease. A hold that was taken
  /// on an executor sends its release without waiting for the reply.
  ~Hold();

  /// Greater than that of every earlier holder. Have the resource refuse a smaller one than it has seen.
  std::int64_t fence() const;
  /// False once it is released, or can no longer be relied on.
  bool held() const;
  /// Fires before the lease can end on the server, or when a renewal finds the lock gone. Its callbacks
  /// run on the thread that renews every lease of the client, so they must not block.
  std::stop_token lost() const;

  /// False if the lock may have been lost before this. After an exception it is given up all the same.
  bool release() { return async_release().get(); }
  /// It cannot be cancelled.
  Task<bool> async_release();

 private:
  std::shared_ptr<State> state_;
  bool released_ = false;
};

/// A hold, or nothing.
class [[nodiscard]] Attempt : public std::optional<Hold> {
 public:
  Attempt() = default;
  explicit Attempt(Hold hold) : std::optional<Hold>(std::move(hold)) {}

  explicit operator bool() const& { return has_value(); }
  /// `if (lock.try_acquire())` would release the lock before its block. Write `if (auto hold = ...)`.
  explicit operator bool() const&& = delete;
};

struct LockOptions {
  /// How long the lock outlives a holder that has died.
  Duration lease = std::chrono::seconds{30};
  /// Renews the lease after each third of it. Without, the lock ends one lease after it is taken.
  bool watchdog = true;
  /// A thread that holds the lock gets it again. That is wrong wherever one thread serves several requests,
  /// as with coroutines, or where a hold is handed to another thread. So `async_acquire` refuses it.
  bool reentrant = false;
  /// So many replicas must confirm each acquisition and renewal, within `replica_timeout`.
  int replicas = 0;
  Duration replica_timeout = std::chrono::seconds{1};
  /// Waiters are woken by a message. This is how often they look in case it was lost.
  Duration poll = std::chrono::seconds{1};
  /// What Lock::holder shows.
  std::string label;
};

/// Mutual exclusion across threads, processes and machines. It is thread-safe, and not fair.
class Lock {
 public:
  struct Holder {
    std::string label;
    std::int64_t fence = 0;
  };

  Lock(Client client, std::string_view name, LockOptions options = LockOptions());

  /// Nothing if the lock stays busy for `wait`, or `stop` fires. Failures of Redis are ridden out while it
  /// waits. If the last try fails, it is taken back, and Unavailable is thrown, or ServerError if Redis
  /// refused it. A try that Redis does not answer can outlast `wait` by the client's timeout, and one just
  /// after a restart by half a second.
  Attempt acquire(Duration wait, const std::stop_token& stop = {}) const;
  Task<Attempt> async_acquire(Duration wait) const&;
#if __GNUC__ == 12 && !defined(__clang__)
  /// GCC 12 would destroy options in braces twice, so give the lock a name first.
  Task<Attempt> async_acquire(Duration wait) const&& = delete;
#endif
  Attempt try_acquire() const { return acquire(Duration::zero()); }

  std::optional<Holder> holder() const { return async_holder().get(); }
  Task<std::optional<Holder>> async_holder() const;

 private:
  Client client_;
  std::string key_;
  LockOptions options_;
};

}  // namespace redkit
