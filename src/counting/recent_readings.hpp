#pragma once

#include <vector>

#include "counting/sensor.hpp"

namespace headcount {

/// One zone's live sensor count, kept right while its readings arrive in any order.
///
/// Clamping at 0 makes order matter, so a late reading means applying all later ones again. They are kept
/// in short runs, each with the sensor as it stood before it, and only the runs from the late one on are
/// redone. The last minute's readings are kept, and at least the last few hundred.
class RecentReadings {
 public:
  struct Now {
    Estimate estimate;
    Instant good_until = kNever;  ///< When the estimate expires, unless another reading comes.
  };

  /// `opening` is the sensor's state after everything before `from`, and advanced to `from`.
  RecentReadings(Sensor opening, Instant from);

  /// Drops a reading that is older than all the kept ones, and returns false. The sensor then needs a
  /// recount.
  bool add(Reading reading);

  /// Applies every reading, even one ahead of `now`, but only the resets that are due by `now`. `now` must
  /// never go back from one call to the next.
  Now at(Instant now, ZoneIndex zone, Zones& zones);

  /// The time of the latest reading, or else from which readings are taken.
  Instant latest() const;
  /// Whether the sensor is as good as new from `time` on.
  bool is_blank_from(Instant time, ZoneIndex zone, Zones& zones) const;

  void write(ByteWriter& out) const;
  static RecentReadings read(ByteReader& in, ZoneIndex zone, Zones& zones);

 private:
  struct Run {
    Instant from;
    Sensor opening;                 ///< The state after the resets at `from`, and before the run's readings.
    std::vector<Reading> readings;  ///< Sorted when they are next applied.
  };

  std::vector<Run> runs_;
  std::size_t first_changed_ = 0;  ///< The openings of the runs after this one are out of date.
};

}  // namespace headcount
