#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace headcount {

/// A few threads with a bounded queue.
class Workers {
 public:
  Workers(std::size_t threads, std::size_t most_waiting);

  /// False when the queue is full. What was taken is run, even if the workers are being destroyed.
  bool offer(std::function<void()> job);

 private:
  std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace headcount
