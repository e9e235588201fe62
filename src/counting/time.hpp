#pragma once

#include <chrono>

namespace headcount {

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;

/// A reading of a wall clock, in no particular time zone.
using LocalTime = std::chrono::local_time<Duration>;

/// A day on a site's calendar.
using Date = std::chrono::local_days;
/// A time on the site's wall clock, counted from midnight.
using TimeOfDay = std::chrono::minutes;

/// Every time that the product takes in lies in [kMinTime, kNever), so sums of times and durations
/// cannot overflow.
inline constexpr Instant kMinTime{std::chrono::sys_days{std::chrono::year{1900} / 1 / 1}};
inline constexpr Instant kNever{std::chrono::sys_days{std::chrono::year{9000} / 1 / 1}};

inline constexpr Date kMinDate{std::chrono::year{1900} / 1 / 1};
inline constexpr Date kMaxDate{std::chrono::year{9000} / 1 / 1};

/// The smallest step of time.
inline constexpr Duration kMoment{1};

/// The half-open stretch of time [from, to).
struct Window {
  Instant from = kMinTime;
  Instant to = kNever;

  bool contains(Instant time) const { return from <= time && time < to; }
  bool contains(Window other) const { return from <= other.from && other.to <= to; }
  bool overlaps(Window other) const { return from < other.to && other.from < to; }
  bool empty() const { return to <= from; }
  Duration length() const { return to - from; }
  bool operator==(const Window&) const = default;
};

}  // namespace headcount
