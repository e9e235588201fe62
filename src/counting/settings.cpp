#include "counting/settings.hpp"

#include <fmt/format.h>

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

Result<void> check_ancestors(const SiteSettings& settings, const std::string& zone_id,
                             const ZoneSettings* zone) {
  for (std::vector<std::string_view> path{zone_id}; !zone->parent_id.empty();) {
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

Result<void> check_device(const SiteSettings& settings, const std::string& id, const DeviceSettings& device) {
  if (device.silent_after &&
      (*device.silent_after < std::chrono::seconds{1} || *device.silent_after > kMaxStay))
    return bad("devices.{}.silent_after must be from a second to {} days", id, kMaxStay.count());
  if (device.other_zone_id.empty()) return {};
  if (device.zone_id.empty()) return bad("devices.{}.other_zone_id needs a zone_id beside it", id);
  if (settings.is_within(device.zone_id, device.other_zone_id) ||
      settings.is_within(device.other_zone_id, device.zone_id))
    return bad("devices.{}.other_zone_id must be a neighbour of its zone_id, and neither inside the other",
               id);
  return {};
}

}  // namespace

std::string_view SiteSettings::declared_as(std::string_view device_id) const {
  if (devices.empty() || devices.contains(device_id)) return devices.empty() ? "" : device_id;
  const std::string_view whole = device_id.substr(0, device_id.rfind('/'));
  return !device_id.ends_with(kFarSide) && devices.contains(whole) ? whole : "";
}

const DeviceSettings* SiteSettings::device(std::string_view device_id) const {
  const std::string_view id = declared_as(device_id);
  return id.empty() ? nullptr : &devices.find(id)->second;
}

SiteSettings::Counter SiteSettings::counter(std::string_view device_id) const {
  if (device_id.ends_with(kFarSide) && !devices.contains(device_id)) device_id.remove_suffix(1);
  const DeviceSettings* found = device(device_id);
  if (!found) return {};
  // Taken apart whole, as in count_alike, which compares devices by their Counter.
  const auto& [label, zone_id, direction, server_clock, reversed, wraps_at, other_zone_id, silent_after] =
      *found;
  return {reversed, wraps_at};
}

std::optional<Event> far_side_of(const Event& event, const SiteSettings& settings) {
  const DeviceSettings* door = event.device_id.empty() ? nullptr : settings.device(event.device_id);
  if (!door || door->other_zone_id.empty()) return std::nullopt;
  Event other = event;
  other.zone_id = door->other_zone_id;
  other.device_id += kFarSide;
  if (auto* pass = std::get_if<Pass>(&other.what)) {
    pass->direction = opposite(pass->direction);
    pass->expires_at.reset();
  } else if (auto* crossings = std::get_if<Crossings>(&other.what)) {
    std::swap(crossings->in, crossings->out);
  } else if (auto* totals = std::get_if<Totals>(&other.what)) {
    std::swap(totals->in, totals->out);
  } else {
    return std::nullopt;
  }
  return other;
}

const ZoneSettings* SiteSettings::rule_for(std::string_view zone_id) const {
  const decltype(zone_rules)::value_type* longest = nullptr;
  for (const auto& rule : zone_rules) {
    if (matches_pattern(zone_id, rule.first) && (!longest || rule.first.size() > longest->first.size()))
      longest = &rule;
  }
  return longest && !zone_id.empty() && !zones.contains(zone_id) ? &longest->second : nullptr;
}

bool SiteSettings::is_within(std::string_view zone_id, std::string_view outer) const {
  while (zone_id != outer && !zone_id.empty()) zone_id = parent_of(zone_id);
  return zone_id == outer;
}

Duration SiteSettings::max_stay_of(std::string_view zone_id) const {
  for (const ZoneSettings* own = zone(zone_id); own; own = zone(own->parent_id)) {
    if (own->max_stay) return *own->max_stay;
  }
  return max_stay;
}

const OpeningHours* SiteSettings::hours_of(std::string_view zone_id) const {
  for (const ZoneSettings* own = zone(zone_id); own; own = zone(own->parent_id)) {
    if (own->hours) return &*own->hours;
  }
  return hours ? &*hours : nullptr;
}

Duration SiteSettings::ttl_of(Duration stay) const {
  return Duration{std::llround(static_cast<double>(stay.count()) * safety_factor)};
}

Duration SiteSettings::longest_ttl() const {
  Duration longest = max_stay;
  for (const auto* table : {&zones, &zone_rules}) {
    for (const auto& [id, own] : *table) longest = std::max(longest, own.max_stay.value_or(longest));
  }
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
  // Duplicates of events that the server stamps are known for a day.
  if (settings.retention && *settings.retention < std::chrono::days{1})
    return bad("retention must be at least 1d");
  if (settings.attendance_retention && *settings.attendance_retention < std::chrono::days{1})
    return bad("attendance_retention must be at least 1d");
  if (auto checked = check_stay(settings, settings.max_stay, "max_stay"); !checked) return checked;
  if (settings.zone_rules.size() > kMaxZoneRules)
    return bad("zones lists {} rules, and a site holds at most {}", settings.zone_rules.size(),
               kMaxZoneRules);
  for (const auto* table : {&settings.zones, &settings.zone_rules}) {
    for (const auto& [id, zone] : *table) {
      if (auto checked = check_ancestors(settings, id, &zone); !checked) return checked;
      if (!zone.max_stay) continue;
      if (auto checked = check_stay(settings, *zone.max_stay, "zones." + id + ".max_stay"); !checked)
        return checked;
    }
  }
  for (const auto& [id, device] : settings.devices) {
    if (auto checked = check_device(settings, id, device); !checked) return checked;
  }
  return {};
}

bool count_alike(const SiteSettings& one, const SiteSettings& other) {
  // Each struct is taken apart whole, so a new setting does not compile until it is named here. If it can
  // change a figure, it also goes into the tuple.
  const auto closed_hours = [](const std::optional<OpeningHours>& hours) {
    return hours ? std::optional(hours->always_closed()) : std::nullopt;
  };
  const auto site_rules = [&](const SiteSettings& site) {
    const auto& [name, timezone, periods, max_stay, safety_factor, carry_over, reset, distinct, reconcile_at,
                 reject_unknown_cards, retention, alerts, zones, devices, classes, hours, closed,
                 attendance_retention, rules, allowed_origins] = site;
    return std::tuple(timezone, periods, max_stay, safety_factor, carry_over, reset, distinct,
                      closed_hours(hours), closed);
  };
  const auto zone_rules = [&](const ZoneSettings& zone) {
    const auto& [name, parent_id, capacity, max_stay, carry_over, reset, count_from, hours, publicity] = zone;
    return std::tuple(parent_id, max_stay, carry_over, reset, count_from, closed_hours(hours));
  };
  // A zone that the settings leave out counts like one that sets nothing. History stores a room differently.
  const auto zones_match = [&](const SiteSettings& these, const SiteSettings& those) {
    const ZoneSettings unset;
    return std::ranges::all_of(these.zones, [&](const auto& zone) {
      const ZoneSettings* match = those.zone(zone.first);
      return !those.rule_for(zone.first) && zone_rules(zone.second) == zone_rules(match ? *match : unset);
    });
  };
  const auto same_rule = [&](const auto& mine, const auto& theirs) {
    return mine.first == theirs.first && zone_rules(mine.second) == zone_rules(theirs.second);
  };
  const auto counts_alike = [&](const auto& device) {
    return one.counter(device.first) == other.counter(device.first);
  };
  return site_rules(one) == site_rules(other) && zones_match(one, other) && zones_match(other, one) &&
         std::ranges::equal(one.zone_rules, other.zone_rules, same_rule) &&
         std::ranges::all_of(one.devices, counts_alike) && std::ranges::all_of(other.devices, counts_alike);
}

}  // namespace headcount
