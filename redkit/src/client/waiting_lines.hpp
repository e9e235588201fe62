#pragma once

#include <map>
#include <string>

#include "base/turns.hpp"

namespace redkit {

/// A line for each lock that a client's callers wait for, and for the keys that they watch. Only the first in
/// a line asks Redis, so a release costs one try however many wait. Thread-safe.
class WaitingLines {
 public:
  /// The line lasts while anyone holds it.
  std::shared_ptr<Turns> line_for(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto line = lines_.try_emplace(name).first;
    ++line->second.users;
    return {&line->second.turns, [this, line](Turns*) {
              const std::lock_guard again(mutex_);
              if (--line->second.users == 0) lines_.erase(line);
            }};
  }

 private:
  struct Line {
    Turns turns{1};
    int users = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Line> lines_;
};

}  // namespace redkit
