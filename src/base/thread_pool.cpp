#include "base/thread_pool.hpp"

#include "base/thread.hpp"

namespace headcount {

ThreadPool::~ThreadPool() {
  drain();
  std::vector<std::jthread> threads;
  const MutexLock lock(mutex_);
  stopping_ = true;
  threads.swap(threads_);
  task_ready_.notify_all();
}

bool ThreadPool::offer(const Group& group, std::function<void()> task) {
  const MutexLock lock(mutex_);
  const auto queue = queues_.try_emplace(group.name).first;
  if (queue->second.tasks.size() >= group.most_waiting) return false;
  if (threads_.empty() && !add_thread()) {
    queues_.erase(queue);
    return false;
  }
  queue->second.most_running = group.most_running;
  queue->second.tasks.push_back(std::move(task));
  if (!line_up(queue)) return true;
  if (runnable_.size() > idle_threads_ && threads_.size() < most_threads_) add_thread();
  task_ready_.notify_one();
  return true;
}

bool ThreadPool::add_thread() {
  try {
    threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    return false;
  }
  ++idle_threads_;
  return true;
}

void ThreadPool::drain() {
  MutexLock lock(mutex_);
  while (!queues_.empty()) lock.wait(drained_);
}

bool ThreadPool::line_up(Queues::iterator queue) {
  auto& [tasks, running, most_running, tickets] = queue->second;
  if (tickets == tasks.size() || running + tickets >= most_running) return false;
  ++tickets;
  runnable_.push_back(queue);
  return true;
}

void ThreadPool::work() {
  name_this_thread(name_);
  MutexLock lock(mutex_);
  while (!stopping_) {
    if (runnable_.empty()) {
      lock.wait(task_ready_);
      continue;
    }
    const auto entry = runnable_.front();
    runnable_.pop_front();
    Queue& queue = entry->second;
    std::function<void()> task = std::move(queue.tasks.front());
    queue.tasks.pop_front();
    --queue.tickets;
    ++queue.running;
    --idle_threads_;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    ++idle_threads_;
    --queue.running;
    line_up(entry);
    if (queue.running == 0 && queue.tasks.empty()) queues_.erase(entry);
    if (queues_.empty()) drained_.notify_all();
  }
}

}  // namespace headcount
