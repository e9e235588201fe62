#include "base/task_thread.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "base/clock.hpp"

namespace redkit {

struct TaskThread::Agenda {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Task> posted;
  std::map<Id, Task> timed;
  std::uint64_t serial = 0;
  Moment wakes_at = Moment::min();  ///< So that a later task, the usual case, needs no wake-up.
  bool closing = false;

  /// Empty once it is closed.
  Task next() {
    std::unique_lock lock(mutex);
    while (true) {
      if (!closing && !timed.empty() && timed.begin()->first.first <= now())
        return std::move(timed.extract(timed.begin()).mapped());
      if (!posted.empty()) {
        Task task = std::exchange(posted.front(), {});
        posted.pop_front();
        return task;
      }
      if (closing) return {};
      if (!timed.empty()) {
        wakes_at = timed.begin()->first.first;
      } else if (wakes_at <= now()) {
        wakes_at = after(kLongest);
      }
      changed.wait_until(lock, Moment(wakes_at));
    }
  }
};

TaskThread::TaskThread() : agenda_(std::make_shared<Agenda>()) {}

TaskThread::~TaskThread() {
  {
    const std::lock_guard lock(agenda_->mutex);
    agenda_->closing = true;
  }
  agenda_->changed.notify_one();
  if (!thread_.joinable()) return;
  thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
}

void TaskThread::start() {
  if (agenda_->closing || thread_.joinable()) return;
  thread_ = std::thread([agenda = agenda_] {
    while (const Task task = agenda->next()) task();
  });
}

void TaskThread::post(Task task) {
  const std::lock_guard lock(agenda_->mutex);
  start();
  agenda_->posted.push_back(std::move(task));
  agenda_->changed.notify_one();
}

TaskThread::Id TaskThread::at(Moment time, Task task) {
  const std::lock_guard lock(agenda_->mutex);
  start();
  const Id id{time, ++agenda_->serial};
  agenda_->timed.emplace(id, std::move(task));
  if (time < agenda_->wakes_at) {
    agenda_->wakes_at = time;
    agenda_->changed.notify_one();
  }
  return id;
}

void TaskThread::cancel(Id id) {
  decltype(Agenda::timed)::node_type task;  // Destroyed after the lock is let go.
  const std::lock_guard lock(agenda_->mutex);
  task = agenda_->timed.extract(id);
}

std::size_t TaskThread::backlog() const {
  const std::lock_guard lock(agenda_->mutex);
  return agenda_->posted.size();
}

}  // namespace redkit
