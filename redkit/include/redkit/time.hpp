#pragma once

#include <chrono>
#include <optional>

namespace redkit {

using Duration = std::chrono::milliseconds;
/// A time of day. Where redkit supplies one, it is the server's.
using Time = std::chrono::system_clock::time_point;
/// A point on this process's monotonic clock.
using Moment = std::chrono::steady_clock::time_point;

/// When to give up on a call: after a duration, at a moment, or by default after the client's timeout.
class Deadline {
 public:
  Deadline() = default;
  Deadline(Moment moment) : moment_(moment) {}
  template <class Rep, class Period>
  Deadline(std::chrono::duration<Rep, Period> from_now) : moment_(after(from_now)) {}

  const std::optional<Moment>& moment() const { return moment_; }

 private:
  static Moment after(std::chrono::duration<double> from_now);

  std::optional<Moment> moment_;
};

/// Cuts time into periods of one length. Days start at midnight UTC, unless `origin` is another midnight.
struct Periods {
  Duration length = std::chrono::hours{24};
  /// How long a period's data stays after its end.
  Duration keep = std::chrono::hours{24 * 7};
  /// The start of any one period.
  Time origin{};
};

}  // namespace redkit
