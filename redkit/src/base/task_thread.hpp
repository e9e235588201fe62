#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <utility>

#include "redkit/time.hpp"

namespace redkit {

/// Runs tasks one at a time, in order of their times. The thread starts with the first task. Tasks must
/// not throw. It is thread-safe, and a task may destroy it.
class TaskThread {
 public:
  using Task = std::function<void()>;
  using Id = std::pair<Moment, std::uint64_t>;

  TaskThread();
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  /// Runs the tasks that were posted, and drops those that were given a time.
  ~TaskThread();

  void post(Task task);
  Id at(Moment time, Task task);
  /// Does nothing if the task has started.
  void cancel(Id id);

  /// The tasks that were posted and have not started.
  std::size_t backlog() const;

 private:
  struct Agenda;

  void start();

  std::shared_ptr<Agenda> agenda_;
  std::thread thread_;
};

}  // namespace redkit
