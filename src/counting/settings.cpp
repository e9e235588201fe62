#include "counting/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "counting/calendar.hpp"
#include "counting/limits.hpp"

namespace headcount {
namespace {

template <class... Args>
tl::unexpected<Problem> bad(fmt::format_string<Args...> format, Args&&... args) {
  return refuse("bad_settings", fmt::format(format, std::forward<Args>(args)...));
}

Result<void> check_stay(const SiteSettings& settings, Duration stay, const std::string& key) {
  if (stay <= Duration::zero()) return bad("{} must be longer than 0", key);
  if (stay > kMaxStay || settings.ttl_of(stay) > kMaxStay) {
    return bad("{} times safety_factor must be at most {} days", key, kMaxStay.count());
  }
  return {};
}

Result<void> check_ancestors(const SiteSettings& settings, const std::string& zone_id) {
  std::vector<std::string_view> path{zone_id};
  for (const ZoneSettings* zone = &settings.zones.at(zone_id); !zone->parent_id.empty();) {
    const auto parent = settings.zones.find(zone->parent_id);
    if (parent == settings.zones.end()) {
      return bad("zones.{}.parent_id names \"{}\", which is not among the zones", path.back(),
                 zone->parent_id);
    }
    if (std::ranges::find(path, parent->first) != path.end()) {
      return bad("zones.{}.parent_id makes a loop: \"{}\" would be inside itself", path.back(),
                 parent->first);
    }
    if (path.size() == kMaxZoneDepth)
      return bad("zones.{} is nested more than {} deep", zone_id, kMaxZoneDepth);
    path.emplace_back(parent->first);
    zone = &parent->second;
  }
  return {};
}

}  // namespace

Duration SiteSettings::ttl_of(Duration stay) const {
  return Duration{std::llround(static_cast<double>(stay.count()) * safety_factor)};
}

Duration SiteSettings::longest_ttl() const {
  Duration longest = max_stay;
  for (const auto& [id, zone] : zones) longest = std::max(longest, zone.max_stay.value_or(longest));
  return ttl_of(longest);
}

Result<void> check_settings(const SiteSettings& settings) {
  if (const auto zone = TimeZone::named(settings.timezone); !zone) return refuse(zone.error());
  if (settings.periods.empty() || settings.periods.size() > kMaxPeriodsPerDay) {
    return bad("periods must list from 1 to {} times", kMaxPeriodsPerDay);
  }
  if (!std::isfinite(settings.safety_factor) || settings.safety_factor < 1 || settings.safety_factor > 100) {
    return bad("safety_factor must be from 1 to 100");
  }
  if (settings.zones.size() > kMaxZones) {
    return bad("zones lists {} zones, and a site holds at most {}", settings.zones.size(), kMaxZones);
  }
  if (auto checked = check_stay(settings, settings.max_stay, "max_stay"); !checked) return checked;
  for (const auto& [id, zone] : settings.zones) {
    if (auto checked = check_ancestors(settings, id); !checked) return checked;
    if (!zone.max_stay) continue;
    if (auto checked = check_stay(settings, *zone.max_stay, "zones." + id + ".max_stay"); !checked)
      return checked;
  }
  return {};
}

bool count_alike(const SiteSettings& one, const SiteSettings& other) {
  const auto site_rules = [](const SiteSettings& site) {
    return std::tie(site.timezone, site.periods, site.max_stay, site.safety_factor, site.carry_over,
                    site.reset, site.distinct);
  };
  const auto zone_rules = [](const ZoneSettings& zone) {
    return std::tie(zone.parent_id, zone.max_stay, zone.carry_over, zone.reset, zone.count_from);
  };
  // A zone that the settings leave out counts like one that sets nothing.
  const auto zones_match = [&](const SiteSettings& these, const SiteSettings& those) {
    const ZoneSettings unset;
    return std::ranges::all_of(these.zones, [&](const auto& zone) {
      const auto match = those.zones.find(zone.first);
      return zone_rules(zone.second) == zone_rules(match == those.zones.end() ? unset : match->second);
    });
  };
  return site_rules(one) == site_rules(other) && zones_match(one, other) && zones_match(other, one);
}

}  // namespace headcount
