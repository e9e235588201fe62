#include "history/departures.hpp"
#include "counting/sessions.hpp"

#include <algorithm>

namespace headcount {

DepartureRecorder::DepartureRecorder(Replay& replay) : replay_(replay) {
  tracks_.reserve(2 * replay.person_ids().size());
  for (const PersonIndex person : replay.inside()) {
    for (const Move& stay : replay.stays_of(person)) seen(stay.zone, person, stay.time);
  }
  replay.watch(*this);
}

void DepartureRecorder::play(HistoryReader& past, std::span<const Instant> stops,
                             const std::function<void()>& at_stop) {
  const Roster& roster = past.rulebook().roster();
  past.play(replay_, stops, at_stop, [&](const Event& event) -> Tag {
    note(event, roster);
    return 0;
  });
}

void DepartureRecorder::seen(ZoneIndex zone, PersonIndex person, Instant time) {
  Track& track = slot(tracks_, person);
  if (time < track.seen) return;
  if (time == track.seen) {
    const Layout& layout = replay_.zones().today();
    if (layout[zone].depth <= layout[track.zone].depth) return;
  }
  track.seen = time;
  track.zone = zone;
  track.left = false;
  if (std::exchange(track.expired, false)) expiries_.erase(person);
}

void DepartureRecorder::left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) {
  Track& track = slot(tracks_, person);
  track.left |= time > track.seen;
  if (cause != Cause::deadline && cause != Cause::lapse) return;
  track.expired = true;
  expiries_[person].emplace_back(visit.zone, time);
}

// An observer does not hear whose `out` found no stay, so exits are taken from the events.
void DepartureRecorder::note(const Event& event, const Roster& roster) {
  if (const auto* pass = std::get_if<Pass>(&event.what);
      pass && pass->direction == Direction::out && !is_heartbeat_session(pass->session_id)) {
    Exits& exits = exits_[roster.person_of(*pass, event.timestamp)];
    auto* known = std::ranges::find(exits, event.zone_id, &Exits::value_type::first);
    if (known == exits.end()) {
      exits.emplace_back(event.zone_id, event.timestamp);
    } else {
      known->second = std::max(known->second, event.timestamp);
    }
  } else if (std::holds_alternative<RollCall>(event.what)) {
    Instant& latest = roll_calls_.try_emplace(event.zone_id, kMinTime).first->second;
    latest = std::max(latest, event.timestamp);
  }
}

RollupRow DepartureRecorder::row() const {
  using Kind = Departure::Kind;
  const Zones& zones = replay_.zones();
  const Track unseen;
  DepartureWriter out;
  for (PersonIndex person = 0; person < replay_.person_ids().end(); ++person) {
    const std::string& id = replay_.person_ids()[person];
    const Track& track = person < tracks_.size() ? tracks_[person] : unseen;
    if (track.expired) {
      for (const auto& [zone, time] : expiries_.at(person)) out.add({Kind::expiry, id, zones.id(zone), time});
    }
    bool departed = track.left || track.expired;
    if (const auto exits = exits_.find(id); exits != exits_.end()) {
      for (const auto& [zone_id, time] : exits->second) {
        if (time < track.seen) continue;
        out.add({Kind::exit, id, zone_id, time});
        departed = true;
      }
    }
    if (departed && track.seen > kMinTime) out.add({Kind::sighting, id, zones.id(track.zone), track.seen});
  }
  for (const auto& [zone_id, time] : roll_calls_) out.add({Kind::roll_call, "", zone_id, time});
  return {departures_subject(), with_checksum(""), out.take()};
}

Instant DepartureRecorder::last_seen(std::string_view person_id) const {
  const auto person = replay_.person_ids().find(person_id);
  return person && *person < tracks_.size() ? tracks_[*person].seen : kMinTime;
}

}  // namespace headcount
