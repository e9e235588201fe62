#pragma once

#include <cstdint>

#include "counting/sensor.hpp"
#include "counting/zones.hpp"

namespace headcount {

using PersonIndex = Names::Index;
using DoorIndex = Names::Index;

/// The door of an event that names no device.
inline constexpr DoorIndex kNoDoor = 0;

/// A number that the caller gives an event in order to be told the event's effect.
using Tag = std::uint32_t;

/// Why someone came within a zone or left it. A change of the zone tree is neither an entry nor an exit.
/// A `lapse` is the end of heartbeats: an expiry, but of a visit whose length is known.
enum class Cause : std::uint8_t { event, deadline, lapse, layout };

/// A visit is the time that one person is within one zone without a break.
struct OpenVisit {
  ZoneIndex zone;
  /// The person went unseen for longer than `max_stay`, so they may have left and come back.
  bool unseen = false;
  Instant since;
};

/// What an event did.
struct Effect {
  enum class Kind : std::uint8_t {
    entered,    ///< An `in` brought someone within a zone.
    moved,      ///< An `in` took the person out of another zone.
    renewed,    ///< An `in` only gave the person a new deadline.
    left,       ///< An `out` ended a stay, or another event had just ended it.
    unmatched,  ///< An `out` found no stay.
    roll_call,
    crossed,   ///< Crossings, or totals that amounted to 0 or more crossings.
    baseline,  ///< A total's first reading.
    flagged,   ///< A total's step was too large to believe.
    set,       ///< A count set the sensor count.
  };

  Kind kind = Kind::entered;
  /// The crossings. For a roll call, the numbers of people whom it brought into the zone and took out of it.
  std::int64_t in = 0;
  std::int64_t out = 0;
  /// For a roll call, the known people in the zone before it; for a count, the zone's count before it.
  std::int64_t before = 0;
  /// The zone's count once the event's whole instant is applied.
  std::int64_t count = 0;
  /// For a count, whether it was within the range of the estimate before it.
  bool within_range = false;

  bool operator==(const Effect&) const = default;
};

/// Receives a callback for everything that a Replay does, in order of time.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void entered(ZoneIndex /*zone*/, PersonIndex /*person*/, Cause /*cause*/) {}
  virtual void left(OpenVisit /*visit*/, PersonIndex /*person*/, Instant /*time*/, Cause /*cause*/) {}

  /// Someone had an `in` or a roll call for this zone or one below it.
  virtual void seen(ZoneIndex /*zone*/, PersonIndex /*person*/, Instant /*time*/) {}

  /// `crossed_zone` says that the pass took the person into, or out of, the zone that the pass names.
  virtual void passed(DoorIndex /*door*/, PersonIndex /*person*/, Direction /*direction*/,
                      bool /*crossed_zone*/) {}
  virtual void unmatched(ZoneIndex /*zone*/, DoorIndex /*door*/) {}
  virtual void crossed(ZoneIndex /*zone*/, bool /*top_level*/, DoorIndex /*door*/,
                       const Crossed& /*crossed*/) {}

  /// Reports the zone's count after everything at `time`. The count may be unchanged.
  virtual void counted(ZoneIndex /*zone*/, Instant /*time*/, std::int64_t /*count*/) {}

  /// Reports what a zone's estimator has just done, after Replay::report_steps.
  virtual void stepped(ZoneIndex /*zone*/, const Trail& /*trail*/) {}

  virtual void did(Tag /*tag*/, const Effect& /*effect*/) {}
};

}  // namespace headcount
