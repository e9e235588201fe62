#include "live/zone_counts.hpp"

#include <algorithm>

#include "counting/limits.hpp"

namespace headcount {

Occupancy ZoneCounts::occupancy(std::string_view zone_id, Instant now) const {
  std::vector<bool> by_zone;
  const auto listed = [&](ZoneIndex zone) -> bool {
    if (counts.count(zone) > 0) return true;
    if (by_zone.empty()) by_zone = listed_zones(now);
    return by_zone[zone];
  };
  return occupancy_of(zone_id, std::max(now, clock), zones, zones.today(), counts, listed);
}

std::int64_t ZoneCounts::count(std::string_view zone_id) const {
  const std::optional<ZoneIndex> zone = zones.find(zone_id);
  return zone ? counts.count(*zone) : 0;
}

ZoneActivity ZoneCounts::activity() const {
  ZoneActivity activity;
  const std::vector<bool> listed = listed_zones(clock);
  for (ZoneIndex zone = kSite + 1; zone < seen.size(); ++zone) {
    if (listed[zone]) activity[zones.id(zone)] = seen[zone].count > 0 ? clock : seen[zone].active_at;
  }
  return activity;
}

std::vector<bool> ZoneCounts::listed_zones(Instant now) const {
  std::vector<bool> listed(zones.end());
  std::optional<Instant> since;
  std::vector<ZoneIndex> emptied;
  for (ZoneIndex zone = 0; zone < zones.end(); ++zone) {
    listed[zone] = counts.count(zone) > 0 || counts.identified(zone) != 0;
    if (listed[zone] || zones.today()[zone].rule || zone >= seen.size() || seen[zone].active_at == kMinTime)
      continue;
    if (!since) since = zones.rulebook().period_before(std::max(now, kMinTime + kMaxStay)).from;
    if (seen[zone].active_at < *since) continue;
    listed[zone] = zone == kSite || zones.today()[zone].declared != nullptr;
    if (!listed[zone]) emptied.push_back(zone);
  }
  if (emptied.size() > kMostEmptyZonesListed) {
    std::ranges::nth_element(emptied, emptied.begin() + kMostEmptyZonesListed, std::greater{},
                             [&](ZoneIndex zone) { return std::tie(seen[zone].active_at, zones.id(zone)); });
    emptied.resize(kMostEmptyZonesListed);
  }
  for (const ZoneIndex zone : emptied) listed[zone] = true;
  return listed;
}

void ZoneCounts::note_activity(ZoneIndex zone, Instant time) {
  Instant& active_at = slot(seen, zone).active_at;
  active_at = std::max(active_at, time);
}

void ZoneCounts::copy_zone(const ZoneCounts& other, ZoneIndex theirs) {
  const ZoneIndex zone = zones.intern(other.zones.id(theirs));
  counts.copy(zone, other.counts, theirs);
  slot(seen, zone) = theirs < other.seen.size() ? other.seen[theirs] : Seen{};
}

}  // namespace headcount
