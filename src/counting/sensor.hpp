#pragma once

// The rules for unknown people: how crossings, totals and counts make a zone's sensor count.

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "counting/boxed.hpp"
#include "counting/bytes.hpp"
#include "counting/estimator.hpp"
#include "counting/event.hpp"
#include "counting/zones.hpp"

namespace headcount {

/// What one sensor event says about its zone.
struct Reading {
  Instant time;
  std::int64_t seq = 0;
  std::variant<Crossings, Totals, Count> what;
  std::string counter;  ///< The device.
};

Reading reading_of(const Event& event);
void write_reading(ByteWriter& out, const Reading& reading);
Reading read_reading(ByteReader& in);

/// The crossings that a reading amounts to.
struct Crossed {
  std::int64_t in = 0;
  std::int64_t out = 0;
  std::int64_t flagged = 0;  ///< Steps of a total that were too large to believe.
  bool baseline = false;     ///< A total's first reading.
};

/// One zone's sensor count, and the totals of its devices. The count is plain arithmetic, or an Estimator's.
class Sensor {
 public:
  /// Applies all of a zone's readings of one instant, which must be later than any before, and returns the
  /// crossings of each. The caller must first advance to that instant.
  absl::InlinedVector<Crossed, 2> apply(std::span<const Reading> instant, ZoneIndex zone, Zones& zones,
                                        Trail* trail = nullptr);
  /// Makes the changes that are due by `now`, such as a reset or a settling.
  void advance(Instant now, ZoneIndex zone, Zones& zones, Trail* trail = nullptr);
  /// When something changes unless a reading comes first, or kNever.
  Instant next_change() const {
    return estimator_ ? std::min(ends_at_, estimator_->next_change()) : ends_at_;
  }

  std::int64_t count() const { return estimator_ ? estimator_->count() : count_; }
  Estimate estimate() const { return estimator_ ? estimator_->estimate() : Estimate{Heads::exactly(count_)}; }
  const Estimator* estimator() const { return estimator_.get(); }
  std::optional<Instant> revised_at() const { return estimator_ ? estimator_->revised_at() : std::nullopt; }

  /// Whether time alone can change the sensor's figures.
  bool active() const { return count_ > 0 || estimator_; }
  /// Whether the sensor is in the same state as one that never had a reading.
  bool blank() const { return !active() && counters_.empty(); }

  /// Returns how many running totals the sensor tracks.
  std::size_t counters() const { return counters_.size(); }

  void write(ByteWriter& out) const;
  /// `as_of` is any time from the sensor's last reading or change until its next change.
  static Sensor read(ByteReader& in, Instant as_of, ZoneIndex zone, Zones& zones);

 private:
  /// One running total.
  struct Counter {
    std::int64_t last = -1;       ///< Negative before the first reading.
    std::int64_t fell_from = -1;  ///< Set while the last change was a fall that may yet prove a glitch.
    Instant fell_at;

    std::int64_t step(std::int64_t total, Instant time, std::int64_t wraps_at);
  };

  void step_totals(std::span<const Reading> instant, Direction direction, const SiteSettings& settings,
                   std::span<Crossed> crossed);
  void plan_end(Instant after, ZoneIndex zone, Zones& zones);
  /// Rooms come and go, so one that is finished keeps no estimator.
  void forget_finished_room(Instant time, ZoneIndex zone, Zones& zones, Trail* trail);
  void end_count(ZoneIndex zone, Zones& zones, Trail* trail);

  std::int64_t count_ = 0;      ///< 0 while there is an estimator.
  Boxed<Estimator> estimator_;  ///< A replay may have a million sensors of finished rooms.
  Instant silent_at_ = kNever;  ///< One TTL after the last reading that set the count or let someone in.
  Instant ends_at_ = kNever;    ///< When the TTL, a period or a change of `reset` ends the present count.
  std::map<std::pair<std::string, Direction>, Counter> counters_;
};

}  // namespace headcount
