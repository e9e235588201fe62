#include "live/change_tracker.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <ranges>

namespace headcount {
namespace {

/// A hash map keeps the memory of its largest size.
void shrink_if_sparse(auto& map) {
  if (constexpr std::size_t kFew = 4096; map.capacity() > 8 * map.size() + kFew) map.rehash(0);
}

}  // namespace

void ChangeTracker::assume(const PresenceChange& change) {
  if (change.person_id.empty()) {
    if (change.begins()) {
      counts_[change.zone_id] = 1;
    } else {
      counts_.erase(change.zone_id);
    }
    return;
  }
  std::vector<std::string>& zones = people_[change.person_id].zones;
  std::erase(zones, change.zone_id);
  if (change.begins()) zones.push_back(change.zone_id);
  if (zones.empty()) people_.erase(change.person_id);
}

void ChangeTracker::each_told(const std::function<void(const PresenceChange&)>& visit) const {
  for (const auto& [zone_id, count] : counts_) visit({PresenceChange::Kind::occupied, {}, zone_id});
  for (const auto& [person_id, told] : people_) {
    for (const std::string& zone_id : told.zones)
      visit({PresenceChange::Kind::joined, {}, zone_id, person_id});
  }
}

bool ChangeTracker::holds(const std::string& person_id, const std::string& zone_id, Lease lease) const {
  const auto person = people_.find(person_id);
  return person != people_.end() && std::ranges::any_of(person->second.leases, [&](const LeasedStay& stay) {
           return stay.lease == lease && stay.zone_id == zone_id;
         });
}

void ChangeTracker::switch_to(std::unique_ptr<SiteState> state, std::optional<Instant> time) {
  state_ = std::move(state);
  touched_ = {};
  for (const auto& [id, told] : people_) touched_.people.push_back(id);
  const KnownPeople::Records& records = state_->people().records();
  for (PersonIndex person = 0; person < records.end(); ++person)
    touched_.people.emplace_back(records[person].id());
  std::ranges::sort(touched_.people);
  for (ZoneIndex zone = 0; zone < state_->zones().end(); ++zone) touched_.zones.push_back(zone);
  tell(time, [](const std::string&) { return false; });
  touched_ = {};

  std::vector<std::string> unknown;
  for (const auto& [zone_id, count] : counts_) {
    if (!state_->zones().find(zone_id)) unknown.push_back(zone_id);
  }
  for (const std::string& zone_id : unknown) compare_count(zone_id, 0, time.value_or(state_->clock()));
}

void ChangeTracker::apply(std::span<Event> events, Instant now, const Backlog& backlog) {
  if (!std::ranges::is_sorted(events, {}, &Event::timestamp))
    std::ranges::stable_sort(events, {}, &Event::timestamp);
  while (!events.empty()) {
    const Instant time = events.front().timestamp;
    const std::span instant(events.begin(), std::ranges::find_if(events, [&](const Event& event) {
                              return event.timestamp != time;
                            }));
    events = events.subspan(instant.size());
    advance_to(std::min(time, now));
    absl::flat_hash_set<std::string> expiring;
    for (const Event& event : instant) {
      const auto* pass = std::get_if<Pass>(&event.what);
      if (pass && (pass->direction == Direction::out ? is_heartbeat_session(pass->session_id)
                                                     : pass->expires_at.value_or(kNever) <= state_->clock()))
        expiring.insert(state_->zones().rulebook().roster().person_of(*pass, time));
    }
    state_->advance_noting(touched_, std::min(time, now), instant, backlog);
    tell(time, [&](const std::string& id) { return expiring.contains(id); });
  }
}

void ChangeTracker::advance_to(Instant time) {
  while (state_->clock() < time) {
    const Instant next = std::clamp(state_->quiet_until(), state_->clock() + kMoment, time);
    state_->advance_noting(touched_, next, {}, nullptr);
    tell(next, [](const std::string&) { return true; });
  }
  SiteState::drop_finished_zones(state_);
  shrink_if_sparse(people_);
  shrink_if_sparse(counts_);
}

void ChangeTracker::tell(std::optional<Instant> time, const Expired& expired) {
  for (const std::string& id : touched_.people) compare_person(id, time, expired);
  const Zones& zones = state_->zones();
  // Zones empty from the inside out, and fill from the outside in.
  const auto order = [&](ZoneIndex zone) {
    const std::int64_t depth = zones.today()[zone].depth;
    return std::pair(state_->counts().count(zone) > 0 ? depth : -depth, std::string_view(zones.id(zone)));
  };
  std::ranges::sort(touched_.zones, {}, order);
  for (const ZoneIndex zone : touched_.zones) {
    if (zone != kSite)
      compare_count(zones.id(zone), state_->counts().count(zone), time.value_or(state_->clock()));
  }
  for (const PresenceChange& join : joins_) listener_.changed(join);
  joins_.clear();
  touched_.people.clear();
  touched_.zones.clear();
}

void ChangeTracker::compare_person(const std::string& id, std::optional<Instant> time,
                                   const Expired& expired) {
  const Zones& zones = state_->zones();
  const KnownPeople::Records& records = state_->people().records();
  const std::optional<PersonIndex> person = records.find(id);
  const Whereabouts whereabouts = person ? records[*person].load() : Whereabouts{};
  Places places = places_of(whereabouts.moves(), zones.today());
  std::ranges::sort(places, {}, [&](ZoneIndex zone) { return std::pair(zones.today()[zone].depth, zone); });
  Told after;
  for (const ZoneIndex zone : places) {
    if (zone != kSite) after.zones.push_back(zones.id(zone));
  }
  for (const Move& move : whereabouts.moves()) {
    if (const std::optional<Lease> lease = move.holds ? Lease::of_session(move.session.id()) : std::nullopt)
      after.leases.push_back({*lease, zones.id(move.zone), move.time});
  }

  const auto known = people_.find(id);
  const Told before = known == people_.end() ? Told{} : std::move(known->second);
  const Instant when = time.value_or(state_->clock());
  using Kind = PresenceChange::Kind;
  for (const std::string& zone_id : std::views::reverse(before.zones)) {
    if (std::ranges::count(after.zones, zone_id) == 0)
      listener_.changed({expired(id) ? Kind::expired : Kind::left, when, zone_id, id});
  }
  for (const std::string& zone_id : after.zones) {
    if (std::ranges::count(before.zones, zone_id) == 0) joins_.push_back({Kind::joined, when, zone_id, id});
  }
  compare_leases(id, before, after, time, expired);
  if (after.zones.empty()) {
    if (known != people_.end()) people_.erase(known);
  } else {
    (known == people_.end() ? people_[id] : known->second) = std::move(after);
  }
}

void ChangeTracker::compare_leases(const std::string& id, const Told& before, const Told& after,
                                   std::optional<Instant> time, const Expired& expired) {
  using enum LeaseChange::Kind;
  const auto find_in = [](const Told& told, const LeasedStay& stay) -> const LeasedStay* {
    const auto found = std::ranges::find_if(told.leases, [&](const LeasedStay& other) {
      return other.lease == stay.lease && other.zone_id == stay.zone_id;
    });
    return found == told.leases.end() ? nullptr : &*found;
  };
  for (const LeasedStay& stay : after.leases) {
    if (const LeasedStay* old = find_in(before, stay); !old || old->since != stay.since)
      listener_.leased({began, std::max(stay.since, time.value_or(kMinTime)), stay.lease, stay.zone_id, id});
  }
  for (const LeasedStay& stay : before.leases) {
    if (!find_in(after, stay))
      listener_.leased(
          {expired(id) ? lapsed : ended, time.value_or(state_->clock()), stay.lease, stay.zone_id, id});
  }
}

void ChangeTracker::compare_count(const std::string& zone_id, std::int64_t count, Instant time) {
  const auto known = counts_.find(zone_id);
  const std::int64_t before = known == counts_.end() ? 0 : known->second;
  if (count == before) return;
  if (count == 0) {
    counts_.erase(known);
  } else {
    counts_[zone_id] = count;
  }
  listener_.counted(zone_id, count);
  using enum PresenceChange::Kind;
  if (count == 0 || before == 0) listener_.changed({count == 0 ? vacated : occupied, time, zone_id});
}

}  // namespace headcount
