#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "base/clock.hpp"

namespace redkit {

/// When a client's connections broke and came back, since the server may then have lost its locks.
/// Thread-safe.
class Reconnections {
 public:
  using Observer = std::shared_ptr<const std::function<void()>>;

  void note_connected() { (has_broken_ ? recovered_at_ : first_connected_at_) = now(); }
  /// Returns a task that tells the observers.
  std::function<void()> note_disconnected() {
    has_broken_ = true;
    const std::lock_guard lock(mutex_);
    return [all = std::vector(observers_.begin(), observers_.end())] {
      for (const Observer& observer : all) (*observer)();
    };
  }

  /// When a server last began to answer, after a break and before any. Moment::min() if never.
  Moment recovered_at() const { return recovered_at_; }
  Moment first_connected_at() const { return first_connected_at_; }
  /// The server that was first connected to is known not to have just restarted.
  std::atomic<bool> found_settled = false;

  /// `observer` runs on the timers' thread after each break, until the handle is gone and a moment longer. It
  /// must own no Client.
  std::shared_ptr<void> observe(std::function<void()> observer) {
    const std::lock_guard lock(mutex_);
    const auto place = observers_.insert(observers_.end(),
                                         std::make_shared<const std::function<void()>>(std::move(observer)));
    return {nullptr, [this, place](void*) {
              const std::lock_guard again(mutex_);
              observers_.erase(place);
            }};
  }

 private:
  std::atomic<bool> has_broken_ = false;
  std::atomic<Moment> recovered_at_ = Moment::min(), first_connected_at_ = Moment::min();
  std::mutex mutex_;
  std::list<Observer> observers_;
};

}  // namespace redkit
