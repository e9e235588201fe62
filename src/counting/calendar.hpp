#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "counting/problem.hpp"
#include "counting/settings.hpp"
#include "counting/time.hpp"

namespace headcount {

/// An IANA time zone. Cheap to copy; UTC by default.
class TimeZone {
 public:
  static Result<TimeZone> named(const std::string& name);

  /// A time that a clock change skips or repeats takes the offset in force before the change.
  Instant instant_of(LocalTime local) const;
  LocalTime local_of(Instant time) const { return LocalTime{time.time_since_epoch() + offset_at(time)}; }
  Date date_of(Instant time) const { return std::chrono::floor<std::chrono::days>(local_of(time)); }
  std::chrono::seconds offset_at(Instant time) const;
  /// The first clock change after `time`, or kNever.
  Instant next_change(Instant time) const;

 private:
  absl::TimeZone zone_;
};

/// How a window is divided into buckets.
struct Step {
  enum class Unit : std::uint8_t { period, all, hour, day, week, month, duration };
  Unit unit = Unit::period;
  Duration length{};  ///< For Unit::duration.
};

/// The periods, days and hours of one site under one set of settings.
class Calendar {
 public:
  explicit Calendar(const SiteSettings& settings);

  const TimeZone& zone() const { return zone_; }

  Window period_at(Instant time) const { return between(periods_, time); }

  /// Returns the window from the last of these local times that is not after `time` to the next one. `times`
  /// must not be empty.
  Window between(std::span<const TimeOfDay> times, Instant time) const;

  /// The first bucket boundary after `time`. Hours and durations under a day are counted on the wall
  /// clock from midnight, so an hour that a clock change repeats is two buckets. Longer durations have
  /// no natural start, and are counted from `origin`: whole days on the wall clock, others in real time.
  Instant next_boundary(Step step, Instant time, Instant origin) const;

 private:
  Instant next_on_clock(Duration length, Instant time) const;

  TimeZone zone_;
  std::vector<TimeOfDay> periods_;
};

}  // namespace headcount
