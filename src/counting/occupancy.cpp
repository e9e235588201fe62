#include "counting/occupancy.hpp"

#include <algorithm>

namespace headcount {

Occupancy occupancy_of(std::string_view zone_id, Instant time, const Zones& zones, const Layout& layout,
                       const Counts& counts, const std::function<bool(ZoneIndex)>& listed) {
  const std::optional<ZoneIndex> root = zones.find(zone_id);
  if (!root) return {.timestamp = time, .zones = {{.zone_id = std::string(zone_id)}}};

  Occupancy occupancy{
      .timestamp = time, .count = counts.count(*root), .identified = counts.identified(*root)};
  const auto add = [&](ZoneIndex zone) {
    const ZoneSettings* declared = layout[zone].declared;
    occupancy.zones.push_back({.zone_id = zones.id(zone),
                               .parent_id = zones.id(layout[zone].parent),
                               .name = declared ? declared->name : std::string(),
                               .count = counts.count(zone),
                               .identified = counts.identified(zone),
                               .capacity = declared ? declared->capacity : std::nullopt});
  };
  std::ranges::for_each(layout.tree(*root), add);
  if (*root != kSite) {
    if (!layout[*root].declared) add(*root);
    return occupancy;
  }
  std::vector<ZoneIndex> undeclared;
  for (ZoneIndex zone = kSite + 1; zone < zones.end(); ++zone) {
    if (!layout[zone].declared && listed(zone)) undeclared.push_back(zone);
  }
  std::ranges::sort(undeclared, {}, [&](ZoneIndex zone) -> const std::string& { return zones.id(zone); });
  std::ranges::for_each(undeclared, add);
  return occupancy;
}

void PeopleSearch::add(std::string_view id, std::span<const Move> moves) {
  const Move* stay = latest_stay(moves, zone_, layout_, zones_);
  if (!stay) return;
  first_[std::string(id)] = {stay->zone, stay->time};
  if (first_.size() > query_.limit + 1) first_.erase(std::prev(first_.end()));
}

PeoplePage PeopleSearch::page() && {
  PeoplePage page{.more = first_.size() > query_.limit};
  if (page.more) first_.erase(std::prev(first_.end()));
  for (const auto& [id, stay] : first_) page.people.push_back({id, zones_.id(stay.first), stay.second});
  return page;
}

}  // namespace headcount
