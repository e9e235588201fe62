#pragma once

#include <cstdint>
#include <vector>

#include "counting/estimate.hpp"
#include "counting/zones.hpp"

namespace headcount {

/// Each zone's count, from its known people and its sensor count, so that nobody is counted twice:
///
///     count(Z) = max(sensor count of Z, identified(Z) + sum over children of (count - identified))
///
/// A change walks up the tree only as far as it makes a difference.
class Counts {
 public:
  std::int64_t identified(ZoneIndex zone) const { return at(zone).identified; }
  std::int64_t count(ZoneIndex zone) const { return at(zone).identified + at(zone).unknown; }
  std::int64_t sensor(ZoneIndex zone) const { return at(zone).sensor; }

  /// What the zone's own sensors say.
  const Estimate& estimate(ZoneIndex zone) const {
    static const Estimate none;
    return zone < sensed_.size() ? sensed_[zone].own : none;
  }
  /// Of the counters in the zone and below it.
  Traffic traffic(ZoneIndex zone) const { return zone < sensed_.size() ? sensed_[zone].traffic : Traffic{}; }
  bool has_sensors() const { return !sensed_.empty(); }

  /// Changes only this zone's `identified`. The caller must also add the people to each ancestor.
  void add_identified(const Layout& layout, ZoneIndex zone, std::int64_t people) {
    slot(zones_, zone).identified += people;
    update(layout, zone);
  }

  void set_sensor(const Layout& layout, ZoneIndex zone, const Estimate& estimate) {
    if (zone >= sensed_.size() && estimate.looks_like({})) return;
    const Estimate old = std::exchange(slot(sensed_, zone).own, estimate);
    if (!old.looks_like(estimate)) {
      slot(zones_, zone).sensor = estimate.heads.count;
      update(layout, zone);
    }
    for (; old.traffic != estimate.traffic; zone = layout[zone].parent) {
      Traffic& sum = slot(sensed_, zone).traffic;
      sum.usual += estimate.traffic.usual - old.traffic.usual;
      sum.lost += estimate.traffic.lost - old.traffic.lost;
      slot(zones_, zone);
      touch(zone);
      if (zone == kSite) return;
    }
  }

  /// Copies one zone's figures from `other`, where the zone has the index `theirs`. No other zone changes.
  void copy(ZoneIndex zone, const Counts& other, ZoneIndex theirs) {
    slot(zones_, zone) = other.at(theirs);
    if (theirs < other.sensed_.size()) slot(sensed_, zone) = other.sensed_[theirs];
  }

  /// Sets every figure to 0.
  void clear() {
    sensed_.clear();
    for (ZoneIndex zone = 0; zone < zones_.size(); ++zone) {
      touch(zone);
      zones_[zone] = {.touched = true};
    }
  }

  /// Whether any zone's figures may have changed since take_touched.
  bool touched() const { return !touched_.empty(); }

  /// Calls `visit` once with each zone that may have changed, and resets the list.
  void take_touched(const auto& visit) {
    for (const ZoneIndex zone : touched_) {
      zones_[zone].touched = false;
      visit(zone);
    }
    touched_.clear();
  }

 private:
  struct Zone {
    std::int64_t identified = 0;
    std::int64_t sensor = 0;
    std::int64_t unknown = 0;        ///< count - identified
    std::int64_t unknown_below = 0;  ///< The sum of `unknown` over the zone's children.
    bool touched = false;
  };

  /// Kept apart from Zone, which every pass touches.
  struct Sensed {
    Estimate own;
    Traffic traffic;
  };

  Zone at(ZoneIndex zone) const { return zone < zones_.size() ? zones_[zone] : Zone{}; }

  void touch(ZoneIndex zone) {
    if (!std::exchange(zones_[zone].touched, true)) touched_.push_back(zone);
  }

  void update(const Layout& layout, ZoneIndex zone) {
    while (true) {
      touch(zone);
      Zone& here = zones_[zone];
      const std::int64_t by_sensor = here.sensor - here.identified;
      const std::int64_t unknown =
          layout[zone].sensors_only ? by_sensor : std::max(by_sensor, here.unknown_below);
      const std::int64_t change = unknown - std::exchange(here.unknown, unknown);
      if (change == 0 || zone == kSite) return;
      zone = layout[zone].parent;
      slot(zones_, zone).unknown_below += change;
    }
  }

  std::vector<Zone> zones_;
  std::vector<Sensed> sensed_;
  std::vector<ZoneIndex> touched_;
};

}  // namespace headcount
