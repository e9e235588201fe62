#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "live/checkpoint.hpp"
#include "live/known_people.hpp"
#include "live/sensor_counts.hpp"
#include "live/zone_counts.hpp"

namespace headcount {

/// The single-threaded core of one site's live state. Its methods mean the same as LiveState's.
///
/// The *summary* is the small part of the state that leaves out the people: counts, sensors and the latest
/// roll calls. The summary and the people whom a record concerns are enough to apply that record. A *step* is
/// the change that a record made to the summary, so that other nodes can update theirs without reading any
/// people.
class SiteState {
 public:
  SiteState(const SharedRulebook& rulebook, const Snapshot& opening, Instant clock);
  /// Restores a summary, with no people loaded. Throws DamagedData.
  SiteState(const SharedRulebook& rulebook, std::string_view summary);
  SiteState(const SiteState&) = delete;
  SiteState& operator=(const SiteState&) = delete;
  ~SiteState() = default;

  std::string summary() const;
  /// Serializes the whole state, which must have all its people, as a Checkpoint.
  std::string checkpoint(Position position) const;
  static std::unique_ptr<SiteState> restored(const SharedRulebook& rulebook, const Checkpoint& checkpoint);
  /// A zone keeps its index for good. So when many zones have come and gone, this replaces the state with a
  /// copy that knows only the others.
  static void drop_finished_zones(std::unique_ptr<SiteState>& state);

  void advance(Instant clock, std::span<const Event> events = {}, const Backlog& backlog = nullptr);
  /// Who and what an advance may have changed. Either list may have repeats.
  struct Touched {
    std::vector<std::string> people;
    std::vector<ZoneIndex> zones;
  };
  void advance_noting(Touched& touched, Instant clock, std::span<const Event> events, const Backlog& backlog);
  /// Does the same as `advance`, and returns the step.
  std::string step(Instant clock, std::span<const Event> events, const Backlog& backlog);
  /// Applies a step to the summary. Throws DamagedData.
  void follow(std::string_view step);

  void use(SharedRulebook rulebook) { zones_.zones.use(std::move(rulebook)); }
  Instant clock() const { return zones_.clock; }
  bool changes_by(Instant now);
  Instant quiet_until() const { return std::min(people_.quiet_until(), sensors_.quiet_until()); }

  /// Brings a copy of the zones' counts up to date. Every call must pass the same copy, and that copy's
  /// rulebook.
  void copy_changes_to(ZoneCounts& copy, const SharedRulebook& rulebook);

  const Zones& zones() const { return zones_.zones; }
  const Counts& counts() const { return zones_.counts; }
  KnownPeople& people() { return people_; }
  const KnownPeople& people() const { return people_; }

  std::optional<Instant> sensors_stale_from() const { return sensors_.stale_from(); }
  std::string sensors() const;
  void set_sensors(std::string_view sensors);

  /// Returns the sensors' share of LiveState::size.
  std::size_t size_of_sensors() const;

  void set_activity(const ZoneActivity& activity);

 private:
  /// Calls `touched` with each zone that may have changed.
  void advance(Instant clock, std::span<const Event> events, const Backlog& backlog, const auto& touched);
  bool has_many_finished_zones();
  void note_change(ZoneIndex zone);
  void write_zone(ByteWriter& out, ZoneIndex zone) const;
  void read_zones(ByteReader& in);

  ZoneCounts zones_;
  KnownPeople people_{zones_.zones, zones_.counts};
  SensorCounts sensors_{zones_.zones, zones_.counts};
  std::size_t zones_kept_ = 0;  ///< By the last drop_finished_zones.
  Instant zones_reviewed_ = kMinTime;
  // The zones that have changed since the last copy_changes_to.
  bool all_changed_ = true;
  std::vector<ZoneIndex> changed_;
  std::vector<std::uint8_t> is_changed_;  ///< By zone.
};

}  // namespace headcount
