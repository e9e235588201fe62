#pragma once

#include <optional>
#include <span>
#include <vector>

#include "counting/counts.hpp"
#include "counting/recent_readings.hpp"
#include "counting/replay.hpp"
#include "counting/timer_queue.hpp"

namespace headcount {

/// The sensors of a site's live state. It keeps each zone's RecentReadings, and updates the sensor counts.
class SensorCounts {
 public:
  /// `zones` and `counts` must outlive this object.
  SensorCounts(Zones& zones, Counts& counts) : zones_(zones), counts_(counts) {}

  void open(const Snapshot& snapshot);

  /// The zone's count is updated at the next `apply`.
  void add(ZoneIndex zone, Reading reading);
  /// Takes in the sensor events among `events`, and makes the resets that are due at `now`.
  void apply(std::span<const Event> events, Instant now);

  bool changes_by(Instant now);
  Instant quiet_until() const { return timers_.next(); }

  /// The time of the earliest reading that came too late to be taken in.
  std::optional<Instant> stale_from() const { return stale_from_; }

  std::size_t size() const { return sensors_.size(); }

  /// Leaves out the rooms that have been finished for some minutes. A reading from before then needs a
  /// recount, unless its zone is among those that are written.
  void write(ByteWriter& out) const;
  /// Replaces all sensors. The counts are updated at the next `apply`.
  void read(ByteReader& in);

 private:
  Zones& zones_;
  Counts& counts_;
  Instant from_ = kMinTime;  ///< A zone that is not in sensors_ has had no reading since this time.
  Instant now_ = kMinTime;
  absl::flat_hash_map<ZoneIndex, RecentReadings> sensors_;
  TimerQueue timers_;
  std::optional<Instant> stale_from_;
};

}  // namespace headcount
