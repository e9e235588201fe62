#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "base/mutex.hpp"

namespace headcount {

/// Threads for tasks that may block. Each task belongs to a group, such as one site's requests to one route.
/// Groups take turns, and each has a limit, so a group whose tasks are slow holds up only itself. Threads are
/// started when they are first needed. Safe to use from any thread.
class ThreadPool {
 public:
  struct Group {
    std::string name;
    std::size_t most_running = 1;
    std::size_t most_waiting = 512;
  };

  ThreadPool(std::string name, std::size_t most_threads)
      : name_(std::move(name)), most_threads_(most_threads) {}
  /// Runs all accepted tasks before it returns.
  ~ThreadPool();

  /// Returns false, and drops the task, if the group's queue is full or no thread can be started. The task
  /// must not throw.
  bool offer(const Group& group, std::function<void()> task);
  /// Returns when no task is waiting or running.
  void drain();

 private:
  struct Queue {
    std::deque<std::function<void()>> tasks;
    std::size_t running = 0;
    std::size_t most_running = 1;
    std::size_t tickets = 0;  ///< How many times the queue appears in `runnable_`.
  };
  using Queues = std::map<std::string, Queue>;

  /// Returns whether the queue had a task that may start and that was not yet in line.
  bool line_up(Queues::iterator queue) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  /// Returns false if the system has no room for another thread. The pool then makes do with those that it
  /// has.
  bool add_thread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void work();

  const std::string name_;
  const std::size_t most_threads_;
  Mutex mutex_;
  std::condition_variable task_ready_, drained_;
  Queues queues_ ABSL_GUARDED_BY(mutex_);
  std::deque<Queues::iterator> runnable_ ABSL_GUARDED_BY(mutex_);
  std::size_t idle_threads_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
