#include "history/moments.hpp"

#include <algorithm>

#include "counting/limits.hpp"

namespace headcount {

Occupancy occupancy_at(HistoryReader& past, std::string_view zone_id, Instant time) {
  const Window recent{past.rulebook().period_before(time).from, time + kMoment};
  const Instant opening = past.opening_time(recent.to);
  std::map<std::string, Instant> last_used;
  if (recent.from < opening) {
    for (const Slice& slice : past.history().slices({recent.from, opening})) {
      past.history().rollups(slice, std::nullopt, false,
                             [&](const RollupRow& row) { last_used[row.subject.id] = slice.window.from; });
    }
  }
  const Snapshot snapshot = past.snapshot_at(opening);
  const auto replay = std::make_unique<Replay>(past.site().rulebook, snapshot);
  const Instant watched_from = std::clamp(recent.from, opening, recent.to);
  past.play(*replay, {&watched_from, 1});
  for (ZoneIndex zone = 0; zone < replay->zones().end(); ++zone) {
    const Counts& counts = replay->counts();
    if (counts.count(zone) > 0 || counts.identified(zone) > 0 || counts.traffic(zone).usual > 0)
      last_used[replay->zones().id(zone)] = time;
  }
  std::string zone_before;
  past.play(*replay, {&recent.to, 1}, nullptr, [&](const Event& event) {
    if (event.zone_id != zone_before) last_used[zone_before = event.zone_id] = time;
    return Tag{0};
  });
  // Only the last moment needs revising.
  replay->revise_with(past.hindsight_for(snapshot, recent.to));

  std::set<std::string> in_use;
  std::set<std::pair<Instant, std::string>> emptied;
  const SiteSettings& settings = *past.rulebook().epoch_at(time).settings;
  for (const auto& [id, used] : last_used) {
    const std::optional<ZoneIndex> zone = replay->zones().find(id);
    if (id.empty() || settings.zone(id) || (zone && replay->counts().count(*zone) > 0)) {
      in_use.insert(id);
    } else if (emptied.emplace(used, id); emptied.size() > kMostEmptyZonesListed) {
      emptied.erase(emptied.begin());
    }
  }
  for (const auto& [used, id] : emptied) in_use.insert(id);
  Occupancy occupancy = replay->occupancy(zone_id, in_use).in_the_past();
  occupancy.version = past.site().position;
  return occupancy;
}

std::vector<Instant> entry_times(HistoryReader& past, std::span<const Presence> people, Instant time) {
  if (people.empty()) return {};
  // Live state shows at once an `in` that is dated a little ahead.
  std::vector<Instant> stops{time + kMoment};
  const Instant latest = std::ranges::max(people, {}, &Presence::last_seen).last_seen;
  if (latest > time) stops.push_back(latest + kMoment);

  std::vector<Instant> entries(people.size(), kNever);
  Replay replay(past.site().rulebook, past.snapshot_at(past.opening_time(stops.front())));
  const auto entry_of = [&](const Presence& presence) {
    const std::optional<PersonIndex> person = replay.person_ids().find(presence.person_id);
    if (!person) return presence.last_seen;
    for (const OpenVisit& visit : replay.visits_of(*person)) {
      if (replay.zones().id(visit.zone) == presence.zone_id) return std::min(visit.since, presence.last_seen);
    }
    return presence.last_seen;
  };
  past.play(replay, stops, [&] {
    for (std::size_t place = 0; place < people.size(); ++place) {
      if (entries[place] == kNever && people[place].last_seen < replay.time())
        entries[place] = entry_of(people[place]);
    }
  });
  return entries;
}

}  // namespace headcount
