#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "counting/counts.hpp"
#include "counting/hindsight.hpp"
#include "counting/observer.hpp"
#include "counting/occupancy.hpp"
#include "counting/person_table.hpp"
#include "counting/sensor.hpp"
#include "counting/snapshot.hpp"
#include "counting/stays.hpp"
#include "counting/timer_queue.hpp"

namespace headcount {

/// The definition of every figure: sorts events by their own time and applies the rules one by one,
/// telling its observers what happens. It has no clock and drops no duplicates.
class Replay {
 public:
  /// Goes on from a snapshot. The default one is an empty site at kMinTime.
  explicit Replay(SharedRulebook rulebook, const Snapshot& opening = {});

  /// The observer hears of everything from time() on, and must outlive the replay's running.
  void watch(Observer& observer) { observers_.push_back(&observer); }

  /// From now on the counts are revised by `hindsight`, which must span the rest of the replay. Observers
  /// are not told of the revision itself. Snapshots never hold revisions.
  void revise_with(SharedHindsight hindsight);
  /// Has the observers told of each step of the estimators. From then on the sensors are left out of the
  /// counts.
  void report_steps() { trail_.emplace(); }

  /// Queues an event that is not before time(). Order does not matter. With a `tag` other than 0, the
  /// observers are told its effect.
  void add(const Event& event, Tag tag = 0);

  void reserve(std::size_t events) { moves_.reserve(events); }

  /// Applies everything before `time`: events, deadlines and resets.
  void run_until(Instant time);

  /// Everything before this is applied, and nothing else.
  Instant time() const { return time_; }

  Snapshot snapshot() const;
  /// Frees the memory that only running needs. Afterwards the replay may only be read, and nobody can be
  /// found by id.
  void finish();

  /// Lists every undeclared zone that it has met.
  Occupancy occupancy(std::string_view zone_id) const;
  /// Lists the undeclared zones that are among `in_use`.
  Occupancy occupancy(std::string_view zone_id, const std::set<std::string>& in_use);
  PeoplePage people(const PeopleQuery& query) const;

  // The state, by number.
  const Zones& zones() const { return zones_; }
  const Counts& counts() const { return counts_; }
  const Names& person_ids() const { return person_ids_; }
  const Names& door_ids() const { return door_ids_; }
  std::span<const PersonIndex> inside() const { return inside_; }
  PersonTable::Stays stays_of(PersonIndex person) const { return people_.stays_of(person); }
  PersonTable::Visits visits_of(PersonIndex person) const { return people_.visits_of(person); }
  /// By zone; zones past the end have none.
  std::span<const Sensor> sensors() const { return sensors_; }

 private:
  struct QueuedMove {
    Move move;
    std::uint32_t who;  ///< A person, or for a roll call its place in roll_calls_.
    DoorIndex door;
    Tag tag;
  };

  struct QueuedReading {
    Reading reading;
    ZoneIndex zone;
    DoorIndex door;
    Tag tag;
  };

  /// A queued pass whose person has yet to be looked up.
  struct Unnumbered {
    std::size_t place;
    Names::Hash hash;
    std::string id;
  };

  /// How many zones someone left and came within, and whether the one that the move names is among them.
  struct Change {
    int left = 0;
    int entered = 0;
    bool crossed_zone = false;
  };

  void open(const Snapshot& opening);
  PersonIndex intern_person(std::string_view id);
  void number_people();
  void sort_moves(std::span<QueuedMove> instant);
  void sort_queues();
  void run_instant(Instant time);

  void expire(PersonIndex person, Instant time);
  void change_layout(Instant time);
  void apply_pass(const QueuedMove& pass);
  void apply_roll_call(const QueuedMove& call);
  bool end_stays(PersonIndex person, const Move& move, bool listed);
  Change start_stay(PersonIndex person, const Move& move);
  Change update_visits(PersonIndex person, Instant time, Cause cause, ZoneIndex named = kSite);
  void note_sighting(PersonIndex person, Instant time);
  void check_unseen(PersonIndex person, Instant time);
  void show_sensor(ZoneIndex zone, Instant time);
  void apply_readings(std::span<QueuedReading> instant);
  void note_effect(Tag tag, ZoneIndex zone, Effect effect);

  void tell(const auto& news) {
    for (Observer* observer : observers_) news(*observer);
  }

  Zones zones_;
  const Layout* layout_;
  Instant time_;
  std::vector<Observer*> observers_;

  Names person_ids_;
  Names door_ids_;
  PersonTable people_;
  std::vector<PersonIndex> inside_;
  std::vector<Sensor> sensors_;
  Counts counts_;
  TimerQueue deadlines_;
  TimerQueue sensor_changes_;
  SharedHindsight hindsight_;
  std::vector<const Hindsight::Timeline*> revisions_;  ///< By zone.
  std::optional<Trail> trail_;
  /// By zone, those who started a stay in it since a roll call last covered it. Some have left since.
  std::vector<std::vector<PersonIndex>> arrivals_;

  // Applied up to next_move_ and next_reading_.
  std::vector<QueuedMove> moves_;
  std::vector<Unnumbered> unnumbered_;
  std::vector<QueuedReading> readings_;
  std::vector<std::vector<std::string>> roll_calls_;
  std::size_t next_move_ = 0;
  std::size_t next_reading_ = 0;
  bool sorted_ = true;
  std::vector<bool> in_instant_;  ///< By person; all false outside sort_moves.

  // Of the instant being applied.
  absl::flat_hash_map<PersonIndex, absl::InlinedVector<ZoneIndex, 2>> ended_;
  std::vector<std::tuple<Tag, ZoneIndex, Effect>> effects_;
};

}  // namespace headcount
