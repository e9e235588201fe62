#pragma once

#include "base/clock.hpp"

namespace redkit {

/// Pauses between looks at another's work. They grow from 1 ms to 50.
class Polling {
 public:
  explicit Polling(Moment deadline) : deadline_(deadline) {}

  /// False, at once, if the deadline has come.
  bool pause() {
    if (now() >= deadline_) return false;
    sleep_until(std::min(deadline_, after(pause_)), {});
    pause_ = std::min(pause_ * 2, Duration{50});
    return true;
  }

 private:
  Moment deadline_;
  Duration pause_{1};
};

}  // namespace redkit
