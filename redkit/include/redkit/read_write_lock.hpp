#pragma once

#include "redkit/semaphore.hpp"

namespace redkit {

/// Any number of readers, or one writer. A writer that waits keeps new readers out, so readers cannot starve
/// it. It is thread-safe, and not reentrant.
class ReadWriteLock {
 public:
  ReadWriteLock(Client client, std::string_view name, const SharedLockOptions& options = {});

  /// Both are as Lock::acquire.
  Attempt acquire_read(Duration wait, const std::stop_token& stop = {}) const {
    return async_acquire_read(wait).get(stop);
  }
  Task<Attempt> async_acquire_read(Duration wait) const;
  Attempt acquire_write(Duration wait, const std::stop_token& stop = {}) const {
    return async_acquire_write(wait).get(stop);
  }
  Task<Attempt> async_acquire_write(Duration wait) const;

 private:
  Client client_;
  std::string key_;
  LockOptions options_;
};

}  // namespace redkit
