#pragma once

#include <atomic>
#include <list>

#include "base/bell.hpp"

namespace redkit {

/// Lets a number of tasks go on at once, and the others in order of arrival. Thread-safe.
class Turns {
 public:
  /// A place in the queue, and then a turn, until it is destroyed.
  class Ticket {
   public:
    /// `bell` rings when the turn comes.
    Ticket(Turns& turns, std::shared_ptr<Bell> bell) : turns_(turns), bell_(std::move(bell)) {
      const std::lock_guard lock(turns_.mutex_);
      granted_ = turns_.free_ > 0;
      if (granted_) {
        --turns_.free_;
      } else {
        place_ = turns_.waiting_.insert(turns_.waiting_.end(), this);
      }
    }
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket() {
      std::unique_lock lock(turns_.mutex_);
      if (!granted_) {
        turns_.waiting_.erase(place_);
      } else if (turns_.waiting_.empty()) {
        ++turns_.free_;
      } else {
        Ticket& next = *turns_.waiting_.front();
        turns_.waiting_.pop_front();
        const std::shared_ptr<Bell> bell = next.bell_;
        next.granted_ = true;
        lock.unlock();
        bell->ring();
      }
    }

    bool granted() const { return granted_; }

   private:
    Turns& turns_;
    std::shared_ptr<Bell> bell_;
    std::list<Ticket*>::iterator place_;
    std::atomic<bool> granted_ = false;
  };

  explicit Turns(int at_once) : free_(at_once) {}

 private:
  std::mutex mutex_;
  int free_;
  std::list<Ticket*> waiting_;
};

}  // namespace redkit
