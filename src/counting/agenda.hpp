#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "counting/names.hpp"
#include "counting/time.hpp"

namespace headcount {

/// When to look at each person or zone next.
///
/// A later time never replaces an earlier one. So a heartbeat costs nothing here, and whoever takes an
/// item that turns out not to be due yet asks for it again.
class Agenda {
 public:
  void remind(Names::Index item, Instant time) {
    if (item >= due_.size()) due_.resize(item + 1, kNever);
    if (time >= due_[item]) return;
    due_[item] = time;
    queue_.push({time, item});
  }

  /// No reminder is earlier than this.
  Instant next() const { return queue_.empty() ? kNever : queue_.top().time; }

  /// Takes one item that is due at or before `now`.
  std::optional<Names::Index> take(Instant now) {
    while (!queue_.empty() && queue_.top().time <= now) {
      const Reminder reminder = queue_.top();
      queue_.pop();
      if (due_[reminder.item] != reminder.time) continue;
      due_[reminder.item] = kNever;
      return reminder.item;
    }
    return std::nullopt;
  }

 private:
  struct Reminder {
    Instant time;
    Names::Index item;

    bool operator>(const Reminder& other) const { return time > other.time; }
  };

  std::vector<Instant> due_;
  std::priority_queue<Reminder, std::vector<Reminder>, std::greater<>> queue_;
};

}  // namespace headcount
