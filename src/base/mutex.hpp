#pragma once

// The standard locks with Clang's thread-safety annotations. The linter then checks that a member marked
// ABSL_GUARDED_BY is only used under its mutex. It does not look into lambdas, so wait in a `while` loop
// rather than with a predicate.

#include <absl/base/thread_annotations.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

namespace headcount {

class ABSL_LOCKABLE Mutex {
  friend class MutexLock;
  std::mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() = default;

  void unlock() ABSL_UNLOCK_FUNCTION() { lock_.unlock(); }
  void lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { lock_.lock(); }

  /// Gives up the lock for a moment.
  void let_others_in() {
    lock_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds{100});
    lock_.lock();
  }

  void wait(std::condition_variable& signal) { signal.wait(lock_); }
  /// Returns false if the deadline passed.
  bool wait_until(std::condition_variable& signal, std::chrono::steady_clock::time_point deadline) {
    return signal.wait_until(lock_, deadline) == std::cv_status::no_timeout;
  }

 private:
  std::unique_lock<std::mutex> lock_;
};

/// For one writer or many readers.
class ABSL_LOCKABLE SharedMutex {
  friend class ReaderLock;
  friend class WriterLock;
  std::shared_mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE ReaderLock {
 public:
  explicit ReaderLock(SharedMutex& mutex) ABSL_SHARED_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  ~ReaderLock() ABSL_UNLOCK_FUNCTION() = default;

 private:
  std::shared_lock<std::shared_mutex> lock_;
};

class ABSL_SCOPED_LOCKABLE WriterLock {
 public:
  explicit WriterLock(SharedMutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  ~WriterLock() ABSL_UNLOCK_FUNCTION() = default;

 private:
  std::unique_lock<std::shared_mutex> lock_;
};

}  // namespace headcount
