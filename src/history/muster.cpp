#include "history/muster.hpp"

#include <map>

namespace headcount {
namespace {

class Expiries final : public Observer {
 public:
  struct Sighting {
    Instant time = kDawn;
    std::uint32_t depth = 0;
    ZoneIndex zone = kSite;

    auto operator<=>(const Sighting&) const = default;
  };

  Expiries(const Zones& zones, const std::string& zone_id) : zones_(zones), zone_id_(zone_id) {}

  void seen(ZoneIndex zone, PersonIndex person, Instant time) override {
    note(zone, person, time);
    ran_out.erase(person);
  }

  void left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) override {
    if (cause != Cause::deadline) return;
    note(visit.zone, person, visit.since);
    if (zones_.id(visit.zone) == zone_id_) ran_out[person] = time;
  }

  absl::flat_hash_map<PersonIndex, Sighting> last;
  absl::flat_hash_map<PersonIndex, Instant> ran_out;

 private:
  void note(ZoneIndex zone, PersonIndex person, Instant time) {
    last[person] = std::max(last[person], Sighting{time, zones_.today()[zone].depth, zone});
  }

  const Zones& zones_;
  const std::string& zone_id_;
};

}  // namespace

std::vector<Muster::Person> expired_today(Past& past, const std::string& zone_id) {
  const Instant end = past.site().clock + kMoment;
  // Stays that end with a period are yesterday's.
  const std::unique_ptr<Replay> replay =
      past.replay_until(past.rulebook().period_at(past.site().clock).from + kMoment);
  Expiries expiries(replay->zones(), zone_id);
  replay->watch(expiries);
  std::map<std::pair<std::string, std::string>, Instant> exits;  // By person and zone.
  std::map<std::string, Instant> roll_calls;                     // By zone. Those on the list have been seen.
  past.play(*replay, {&end, 1}, nullptr, [&](const Event& event) -> Tag {
    if (const auto* pass = std::get_if<Pass>(&event.what); pass && pass->direction == Direction::out) {
      Instant& latest = exits[{past.rulebook().roster().person_of(*pass, event.timestamp), event.zone_id}];
      latest = std::max(latest, event.timestamp);
    } else if (std::holds_alternative<RollCall>(event.what)) {
      Instant& latest = roll_calls[event.zone_id];
      latest = std::max(latest, event.timestamp);
    }
    return 0;
  });

  const Zones& zones = replay->zones();
  std::vector<Muster::Person> people;
  for (const auto& [person, time] : expiries.ran_out) {
    const std::string& id = replay->person_ids()[person];
    const Expiries::Sighting& last = expiries.last[person];
    // Leaving a room is not leaving the building.
    bool gone = false;
    bool covers = false;
    for (ZoneIndex zone = last.zone; zone != kSite; zone = zones.today()[zone].parent) {
      covers |= zones.id(zone) == zone_id || zones.today()[zone].parent == kSite;
      const auto exit = exits.find({id, zones.id(zone)});
      const auto call = roll_calls.find(zones.id(zone));
      gone |= covers && ((exit != exits.end() && exit->second >= time) ||
                         (call != roll_calls.end() && call->second >= time));
    }
    if (!gone) people.push_back({id, zones.id(last.zone), last.time, Muster::Person::Status::expired});
  }
  std::ranges::sort(people, {}, &Muster::Person::person_id);
  return people;
}

}  // namespace headcount
