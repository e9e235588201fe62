#include "history/muster.hpp"

#include <algorithm>
#include <map>

#include "history/departures.hpp"

namespace headcount {
namespace {

/// Follows the people whose stay in one zone ran out, through the departures of one slice after another.
class Expiries {
 public:
  Expiries(const std::string& zone_id, Instant from) : zone_id_(zone_id), from_(from) {}

  void add(const RollupRow& row) {
    read_departures(row, [&](const Departure& departure) { add(departure); });
  }

  /// `latest` recorded the last row, and also knows the people who came back and have not departed again.
  std::vector<Muster::Person> unaccounted(const SiteSettings& settings,
                                          const DepartureRecorder& latest) const {
    std::vector<Muster::Person> people;
    for (const auto& [id, person] : people_) {
      if (std::max(person.seen, latest.last_seen(id)) < person.expired && !has_gone(person, settings))
        people.push_back({id, person.zone_id, person.seen, Muster::Person::Status::expired});
    }
    std::ranges::sort(people, {}, &Muster::Person::person_id);
    return people;
  }

 private:
  using TimesByZone = std::map<std::string, Instant>;

  struct Expired {
    Instant expired;
    Instant seen = kMinTime;
    std::string zone_id;  ///< Where they were seen then.
    TimesByZone exits;
  };

  void add(const Departure& departure) {
    using Kind = Departure::Kind;
    if (departure.kind == Kind::roll_call) {
      roll_calls_[std::string(departure.zone_id)] = departure.time;
    } else if (departure.kind == Kind::expiry) {
      if (departure.zone_id == zone_id_ && departure.time >= from_)
        people_[std::string(departure.person_id)].expired = departure.time;
    } else if (const auto found =
                   people_.find(absl::string_view(departure.person_id.data(), departure.person_id.size()));
               found != people_.end()) {
      Expired& person = found->second;
      if (departure.kind == Kind::exit) {
        person.exits[std::string(departure.zone_id)] = departure.time;
      } else if (departure.time > person.seen) {
        person.seen = departure.time;
        person.zone_id = departure.zone_id;
      }
    }
  }

  /// Leaving a room is not leaving the building. A roll call that listed them was a sighting.
  bool has_gone(const Expired& person, const SiteSettings& settings) const {
    bool covers = false;
    for (std::string zone = person.zone_id; !zone.empty();) {
      std::string parent(settings.parent_of(zone));
      const auto since_expiry = [&](const TimesByZone& times) {
        const auto found = times.find(zone);
        return found != times.end() && found->second >= person.expired;
      };
      covers |= zone == zone_id_ || parent.empty();
      if (covers && (since_expiry(person.exits) || since_expiry(roll_calls_))) return true;
      zone = std::move(parent);
    }
    return false;
  }

  const std::string& zone_id_;
  Instant from_;
  absl::flat_hash_map<std::string, Expired> people_;
  TimesByZone roll_calls_;
};

void add_slice(HistoryReader& past, const Slice& slice, Expiries& expiries) {
  bool stored = false;
  past.read_stored(slice.window.from, [&] {
    past.history().rollups(slice, departures_subject(), true, [&](const RollupRow& row) {
      expiries.add(row);
      stored = true;
    });
  });
  if (stored) return;
  // The first release stored no departures.
  Replay replay(past.site().rulebook, past.snapshot_at(slice.window.from));
  DepartureRecorder recorder(replay);
  recorder.play(past, {&slice.window.to, 1});
  expiries.add(recorder.row());
}

}  // namespace

std::vector<Muster::Person> recently_expired(HistoryReader& past, const std::string& zone_id, Instant time) {
  const Instant from = std::max<Instant>(time - kExpiredListedFor, past.site().kept_from);
  const Instant end = time + kMoment;
  const Instant opening = past.opening_time(end);
  Expiries expiries(zone_id, from);
  if (from < opening) {
    for (const Slice& slice : past.history().slices({from, opening})) {
      if (!slice.idle()) add_slice(past, slice, expiries);
    }
  }
  Replay replay(past.site().rulebook, past.snapshot_at(opening));
  DepartureRecorder latest(replay);
  latest.play(past, {&end, 1});
  expiries.add(latest.row());
  return expiries.unaccounted(past.rulebook().settings(), latest);
}

}  // namespace headcount
