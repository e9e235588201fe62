#include "counting/occupancy.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

namespace headcount {
namespace {

constexpr std::array kForms{&Heads::count, &Heads::low, &Heads::high, &Heads::counted, &Heads::as_shown};

/// Works each form of the count up the tree, in the way that Counts does the count itself.
class Forms {
 public:
  Forms(const Layout& layout, const Counts& counts) : layout_(layout), counts_(counts) {}

  /// A zone must come after those below it.
  void fill(ZoneIndex zone, Heads& heads, bool& silent) {
    const Estimate& own = counts_.estimate(zone);
    const Heads sensed = own.shown();
    const std::int64_t identified = counts_.identified(zone);
    const auto found = below_.find(zone);
    const Below below = found == below_.end() ? Below{} : found->second;
    for (const auto form : kForms) {
      heads.*form = layout_[zone].sensors_only ? sensed.*form
                                               : std::max(sensed.*form, identified + below.unknown.*form);
    }
    silent = own.basis ? own.silent() : below.silent;
    if (heads == Heads::exactly(identified) && !silent) return;
    Below& above = below_[layout_[zone].parent];
    for (const auto form : kForms) above.unknown.*form += heads.*form - identified;
    above.silent |= silent;
  }

 private:
  struct Below {
    Heads unknown;
    bool silent = false;
  };

  const Layout& layout_;
  const Counts& counts_;
  absl::flat_hash_map<ZoneIndex, Below> below_;
};

}  // namespace

Occupancy& Occupancy::in_the_past() {
  past = true;
  silent = false;
  for (ZoneCount& zone : zones) zone.silent = false;
  return *this;
}

Occupancy occupancy_of(std::string_view zone_id, Instant time, const Zones& zones, const Layout& layout,
                       const Counts& counts, const std::function<bool(ZoneIndex)>& listed) {
  const std::optional<ZoneIndex> root = zones.find(zone_id);
  if (!root) return {.timestamp = time, .zones = {{.zone_id = std::string(zone_id)}}};

  Occupancy occupancy{
      .timestamp = time, .count = counts.count(*root), .identified = counts.identified(*root)};
  const auto add = [&](ZoneIndex zone) {
    const ZoneSettings* declared = layout[zone].declared;
    const ZoneSettings* own = declared ? declared : layout[zone].rule;
    occupancy.zones.push_back({.zone_id = zones.id(zone),
                               .parent_id = zones.id(layout[zone].parent),
                               .name = declared ? declared->name : std::string(),
                               .count = counts.count(zone),
                               .identified = counts.identified(zone),
                               .capacity = own ? own->capacity : std::nullopt,
                               .entries_only = counts.estimate(zone).entries_only()});
  };
  std::vector<ZoneIndex> shown(layout.tree(*root).begin(), layout.tree(*root).end());
  if (*root != kSite && !layout[*root].declared) shown.push_back(*root);
  const auto declared = std::ssize(shown);
  for (ZoneIndex zone = kSite + 1; *root == kSite && zone < zones.end(); ++zone) {
    if (!layout[zone].declared && !layout[zone].rule && listed(zone)) shown.push_back(zone);
  }
  layout.each_within(*root, [&](ZoneIndex zone) {
    if (zone != *root && layout[zone].rule && (counts.count(zone) > 0 || counts.identified(zone) > 0))
      shown.push_back(zone);
  });
  std::ranges::sort(shown.begin() + declared, shown.end(), {},
                    [&](ZoneIndex zone) -> const std::string& { return zones.id(zone); });
  occupancy.zones.reserve(shown.size());
  std::ranges::for_each(shown, add);

  Forms forms(layout, counts);
  for (std::size_t at = shown.size(); at-- > 0;)
    forms.fill(shown[at], occupancy.zones[at].heads, occupancy.zones[at].silent);
  if (*root == kSite) {
    forms.fill(kSite, occupancy.heads, occupancy.silent);
  } else {
    occupancy.heads = occupancy.zones.front().heads;
    occupancy.silent = occupancy.zones.front().silent;
  }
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
