#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "counting/counts.hpp"
#include "counting/replay.hpp"
#include "counting/timer_queue.hpp"
#include "counting/whereabouts.hpp"
#include "live/live_state.hpp"
#include "live/person_record.hpp"

namespace headcount {

/// One person's part of live state, as bytes.
struct PackedPerson {
  std::string_view id;
  std::string_view moves;
  Instant due = kNever;  ///< None of the person's moves expires or is forgotten before this time.
};

/// Reads PackedPerson::moves. Throws DamagedData.
Whereabouts unpack_moves(std::string_view moves, Zones& zones);

/// Serializes only the moves that hold, so that equal stays give equal bytes.
std::string pack_stays(std::span<const Move> moves, const Zones& zones);

void each_open_session(std::span<const Move> moves, const auto& visit) {
  for (const Move& move : moves) {
    if (move.holds && !move.session.none()) visit(move.session.id());
  }
}

/// The known people of a site's live state. It keeps everyone's Whereabouts, and updates `identified` to
/// match.
///
/// Every move from the horizon on is either known or superseded by a later move. From before the horizon,
/// only the stays that still hold are known, so an `in` that old is checked against the journal.
class KnownPeople {
 public:
  using Records = Interner<PersonRecord>;

  /// `zones` and `counts` must outlive this object.
  KnownPeople(Zones& zones, Counts& counts);

  void open(const Snapshot& opening);

  /// Takes in the passes and roll calls among `events`, and ends the stays that are over at `now`.
  /// `where` has each event's zone.
  void apply(std::span<const Event> events, std::span<const ZoneIndex> where, Instant now,
             const Backlog& backlog);

  /// Whether an `apply` has yet to ask the journal about someone.
  bool has_doubts() const { return !doubted_.empty(); }
  bool changes_by(Instant now);
  Instant quiet_until() const { return timers_.next(); }

  const Records& records() const { return people_; }
  /// From now on the id of each person who may have changed is added to `ids`. Null stops that.
  void note_changes_in(std::vector<std::string>* ids) { changed_ = ids; }

  /// Writes the state that belongs to no single person. With `called`, only those zones' roll calls are
  /// written.
  void write_summary(ByteWriter& out, const absl::flat_hash_set<ZoneIndex>* called) const;
  /// Zones that the summary does not name keep their roll calls.
  void read_summary(ByteReader& in);

  // None of the next three methods changes a count.

  void each_packed(const std::function<void(const PackedPerson&)>& visit) const;
  /// Loads a packed person, who must not be loaded already.
  void take_in(std::string_view id, std::string_view moves);
  void clear();

 private:
  struct Call {
    Move move;
    std::vector<std::string> present;
  };

  /// The people who started a stay in one zone. Some have left since.
  struct Arrivals {
    std::vector<PersonIndex> people;
    std::size_t when_tidied = 0;
  };

  void advance_horizon(Instant now);
  Instant horizon_of(std::string_view id) const;
  void prefetch_people(std::span<const Event> events, std::size_t place) const;
  void merge(const std::string& id, Move move);
  void take_roll_call(const Move& move, const std::vector<std::string>& present, const Backlog& backlog);
  bool ends_by_roll_call(const Move& call, const std::vector<std::string>& present, PersonIndex person,
                         const Move& stay);
  void settle_doubts(const Backlog& backlog);

  void change(PersonIndex person, const auto& edit);
  void put_back(PersonIndex person, Whereabouts& whereabouts);
  Instant due_of(const Whereabouts& whereabouts) const;
  void note_arrival(PersonIndex person, ZoneIndex zone);
  void tidy_arrivals(ZoneIndex zone);

  Zones& zones_;
  Counts& counts_;
  Duration memory_;
  Instant now_ = kMinTime;
  Instant opened_at_ = kMinTime;  ///< Roll calls from before this are not known.
  Instant horizon_ = kMinTime;
  Instant newest_ = kMinTime;  ///< The time of the latest move.
  bool sessions_ = false;      ///< Whether any move has had a session.

  /// Later horizons for the few people with so many ended sessions that each of their events would be slow.
  absl::flat_hash_map<std::string, Instant> own_horizons_;

  std::vector<std::string>* changed_ = nullptr;
  Records people_;
  TimerQueue timers_;
  absl::flat_hash_map<ZoneIndex, Call> calls_;  ///< The latest roll call of each zone.
  /// Indexed by zone. Only roll calls need the arrivals, so they are not tracked before the first roll call.
  std::optional<std::vector<Arrivals>> arrivals_;

  /// During `apply`, the people with a stay from before the horizon that the journal may show to have ended.
  absl::flat_hash_set<std::string> doubted_;
  Window doubted_span_{kNever, kMinTime};
};

}  // namespace headcount
