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
    std::int64_t count = 0;
    Instant good_until = kNever;  ///< Unless another reading comes.
  };

  /// `opening` is the sensor after everything before `from`.
  RecentReadings(Sensor opening, Instant from);

  /// False for a reading from before those that are kept. It is dropped, and the count needs a recount.
  bool add(Reading reading);

  /// Takes in every reading, even one ahead of `now`, but only the resets that are due by then.
  /// `now` never goes back from one call to the next.
  Now at(Instant now, ZoneIndex zone, Zones& zones);

  void write(ByteWriter& out) const;
  static RecentReadings read(ByteReader& in, ZoneIndex zone, Zones& zones);

 private:
  struct Run {
    Instant from;
    Sensor opening;                 ///< After the resets at `from`, and before its readings.
    std::vector<Reading> readings;  ///< Sorted when they are next applied.
  };

  std::vector<Run> runs_;
  std::size_t first_changed_ = 0;  ///< The openings of the runs after this one are out of date.
};

}  // namespace headcount
