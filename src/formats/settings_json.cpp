#include "formats/settings_json.hpp"

#include <fmt/format.h>

#include <absl/strings/ascii.h>
#include <algorithm>
#include <array>
#include <regex>

#include "counting/limits.hpp"
#include "formats/class_json.hpp"
#include "formats/durations.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "formats/opening_hours_json.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

// Each list is in the order of its type's values.
constexpr std::array<std::string_view, 3> kDistinctModes{"exact", "bitmap", "hll"};
constexpr std::array<std::string_view, 2> kCountFrom{"both", "sensors"};
constexpr std::array<std::string_view, 3> kPublicity{"none", "level", "count"};
constexpr std::array<std::string_view, 2> kClocks{"device", "server"};
Result<Reset> read_reset(const json::value& value, const std::string& path) {
  if (value.is_bool()) return value.get_bool() ? Reset::each_period : Reset::never;
  if (read_choice<int>(value, path, std::array<std::string_view, 1>{"auto"})) return Reset::automatic;
  return refuse("bad_value", path + " must be \"auto\", true or false");
}

json::value to_json(Reset reset) {
  return reset == Reset::automatic ? json::value("auto") : json::value(reset == Reset::each_period);
}

Result<Publicity> read_publicity(const json::value& value, const std::string& path) {
  return value == false ? Publicity::none : read_choice<Publicity>(value, path, kPublicity);
}

Result<void> read_times_of_day(std::vector<TimeOfDay>& times, const json::value& value,
                               const std::string& path) {
  times.clear();
  auto read = read_items(value, path, [&](const json::value& item) {
    return store(times.emplace_back(), read_time_of_day(item, path));
  });
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return read;
}

Result<void> read_entry(ZoneSettings& zone, const json::value& object, const std::string& where) {
  return read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "name") return store(zone.name, read_name(value, path));
    if (key == "parent_id") return store(zone.parent_id, read_id(value, path));
    if (key == "capacity") return store(zone.capacity, read_whole(value, path, 0, kMaxHeads));
    if (key == "max_stay") return store(zone.max_stay, read_duration(value, path));
    if (key == "carry_over") return store(zone.carry_over, read_flag(value, path));
    if (key == "reset") return store(zone.reset, read_reset(value, path));
    if (key == "hours") return store(zone.hours, read_opening_hours(value, path));
    if (key == "public") return store(zone.publicity, read_publicity(value, path));
    if (key == "count_from") return store(zone.count_from, read_choice<CountFrom>(value, path, kCountFrom));
    return unknown_field(
        path, "name, parent_id, capacity, max_stay, carry_over, reset, count_from, hours and public");
  });
}

Result<void> read_entry(DeviceSettings& device, const json::value& object, const std::string& where) {
  return read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "name") return store(device.name, read_name(value, path));
    if (key == "zone_id") return store(device.zone_id, read_id(value, path));
    if (key == "direction") return store(device.direction, read_direction(value, path));
    if (key == "clock") return store(device.server_clock, read_choice<bool>(value, path, kClocks));
    if (key == "reversed") return store(device.reversed, read_flag(value, path));
    if (key == "wraps_at") return store(device.wraps_at, read_whole(value, path, 10, kMaxTotal));
    if (key == "other_zone_id") return store(device.other_zone_id, read_id(value, path));
    if (key == "silent_after") return store(device.silent_after, read_duration(value, path));
    return unknown_field(
        path, "name, zone_id, direction, clock, reversed, wraps_at, other_zone_id and silent_after");
  });
}

Result<void> read_entry(ClassSettings& weekly, const json::value& object, const std::string& where) {
  return store(weekly, read_class(object, where));
}

/// A table of zones, devices or classes, each under its id.
template <class Table>
Result<void> read_table(Table& table, const json::value& object, const std::string& where) {
  return read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    const Result<std::string> id = required_id(key, "an id in " + where);
    if (!id) return refuse(id.error());
    const auto [entry, added] = table.try_emplace(*id);
    if (!added) return refuse("bad_settings", fmt::format("{} lists {} twice", where, in_quotes(*id)));
    return read_entry(entry->second, value, path);
  });
}

Result<Duration> read_retention(const json::value& value, const std::string& path) {
  if (read_choice<int>(value, path, std::array<std::string_view, 1>{"forever"})) return kForever;
  return read_duration(value, path).map_error([](Problem problem) {
    problem.message += "; or \"forever\"";
    return problem;
  });
}

std::string retention_text(Duration retention) {
  return retention == kForever ? "forever" : format_duration(retention);
}

Result<double> read_percent(const json::value& value, const std::string& path) {
  if (value.is_number() && value.to_number<double>() >= 0 && value.to_number<double>() <= 100)
    return value.to_number<double>();
  return refuse("bad_value", path + " must be a number from 0 to 100");
}

Result<void> read_alerts_key(AlertSettings& alerts, std::string_view key, const json::value& value,
                             const std::string& path) {
  if (key == "difference_percent") return store(alerts.difference_percent, read_percent(value, path));
  if (key == "capacity_clear_percent") return store(alerts.capacity_clear_percent, read_percent(value, path));
  if (key == "rejects_per_minute") return store(alerts.rejects_per_minute, read_whole(value, path, 1, 1'000));
  if (key != "ignore")
    return unknown_field(path, "difference_percent, capacity_clear_percent, rejects_per_minute and ignore");
  return read_items(value, path, [&](const json::value& kind) {
    return read_choice<std::size_t>(kind, path, AlertSettings::kOptional).map([&](std::size_t place) {
      alerts.ignore.insert(AlertSettings::kOptional.at(place));
    });
  });
}

/// An id that ends in a star is a rule, unless it is another zone's parent.
Result<void> read_zones(SiteSettings& site, const json::value& value, const std::string& path) {
  if (auto read = read_table(site.zones, value, path); !read) return read;
  std::set<std::string> parents;
  for (const auto& [id, zone] : site.zones) parents.insert(zone.parent_id);
  for (auto zone = site.zones.begin(); zone != site.zones.end();) {
    const auto here = zone++;
    if (here->first.ends_with('*') && !parents.contains(here->first))
      site.zone_rules.insert(site.zones.extract(here));
  }
  return {};
}

/// Returns the origin as a browser would send it.
Result<std::string> read_origin(const json::value& value, const std::string& path) {
  static const std::regex shape(R"(\*|[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]+)?)");
  return read_name(value, path).and_then([&](std::string origin) -> Result<std::string> {
    absl::AsciiStrToLower(&origin);
    if (origin.ends_with('/')) origin.pop_back();
    if ((origin.starts_with("http:") && origin.ends_with(":80")) ||
        (origin.starts_with("https:") && origin.ends_with(":443")))
      origin.resize(origin.rfind(':'));
    if (std::regex_match(origin, shape)) return origin;
    return refuse("bad_value", fmt::format("{} has {}, which is not like https://app.example.com, "
                                           "https://*.example.com or *; an origin has a scheme and no path",
                                           path, in_quotes(origin)));
  });
}

Result<void> read_site_key(SiteSettings& site, std::string_view key, const json::value& value,
                           const std::string& path) {
  if (key == "name") return store(site.name, read_name(value, path));
  if (key == "timezone") return store(site.timezone, read_name(value, path));
  if (key == "periods") return read_times_of_day(site.periods, value, path);
  if (key == "max_stay") return store(site.max_stay, read_duration(value, path));
  if (key == "carry_over") return store(site.carry_over, read_flag(value, path));
  if (key == "reset") return store(site.reset, read_reset(value, path));
  if (key == "hours") return store(site.hours, read_opening_hours(value, path));
  if (key == "closed") return store(site.closed, read_closed_dates(value, path));
  if (key == "distinct") return store(site.distinct, read_choice<DistinctMode>(value, path, kDistinctModes));
  if (key == "reconcile_at") return read_times_of_day(site.reconcile_at, value, path);
  if (key == "reject_unknown_cards") return store(site.reject_unknown_cards, read_flag(value, path));
  if (key == "retention") return store(site.retention, read_retention(value, path));
  if (key == "attendance_retention") return store(site.attendance_retention, read_retention(value, path));
  if (key == "alerts")
    return read_fields(value, path, std::bind_front(read_alerts_key, std::ref(site.alerts)));
  if (key == "allowed_origins") {
    return read_items(value, path, [&](const json::value& item) {
      return store(site.allowed_origins.emplace_back(), read_origin(item, path));
    });
  }
  if (key == "zones") return read_zones(site, value, path);
  if (key == "devices") return read_table(site.devices, value, path);
  if (key == "classes") return read_table(site.classes, value, path);
  if (key != "safety_factor") {
    return unknown_field(
        path,
        "name, timezone, periods, max_stay, safety_factor, carry_over, reset, distinct, "
        "hours, closed, reconcile_at, reject_unknown_cards, retention, attendance_retention, alerts, zones, "
        "devices, classes and allowed_origins");
  }
  if (!value.is_number()) return refuse("bad_value", "safety_factor must be a number");
  site.safety_factor = value.to_number<double>();
  return {};
}

json::array to_json(const std::vector<TimeOfDay>& times) {
  json::array out;
  for (const TimeOfDay time : times) out.emplace_back(format_time_of_day(time));
  return out;
}

json::object to_json(const AlertSettings& alerts) {
  const AlertSettings usual;
  json::object out;
  if (alerts.difference_percent != usual.difference_percent)
    out["difference_percent"] = alerts.difference_percent;
  if (alerts.capacity_clear_percent != usual.capacity_clear_percent)
    out["capacity_clear_percent"] = alerts.capacity_clear_percent;
  if (alerts.rejects_per_minute != usual.rejects_per_minute)
    out["rejects_per_minute"] = alerts.rejects_per_minute;
  if (!alerts.ignore.empty()) out["ignore"] = json::array(alerts.ignore.begin(), alerts.ignore.end());
  return out;
}

json::object to_json(const ZoneSettings& zone) {
  json::object out;
  if (!zone.parent_id.empty()) out["parent_id"] = zone.parent_id;
  if (zone.capacity) out["capacity"] = *zone.capacity;
  if (zone.max_stay) out["max_stay"] = format_duration(*zone.max_stay);
  if (zone.carry_over) out["carry_over"] = *zone.carry_over;
  if (zone.reset) out["reset"] = to_json(*zone.reset);
  if (zone.hours) out["hours"] = zone.hours->text;
  if (zone.publicity != Publicity::none)
    out["public"] = kPublicity.at(static_cast<std::size_t>(zone.publicity));
  if (zone.count_from == CountFrom::sensors) out["count_from"] = "sensors";
  return out;
}

json::object to_json(const DeviceSettings& device) {
  json::object out;
  if (!device.zone_id.empty()) out["zone_id"] = device.zone_id;
  if (device.direction) out["direction"] = name_of(*device.direction);
  if (device.server_clock) out["clock"] = "server";
  if (device.reversed) out["reversed"] = true;
  if (device.wraps_at > 0) out["wraps_at"] = device.wraps_at;
  if (!device.other_zone_id.empty()) out["other_zone_id"] = device.other_zone_id;
  if (device.silent_after) out["silent_after"] = format_duration(*device.silent_after);
  return out;
}

template <class Table>
json::object table_to_json(const Table& table) {
  json::object out;
  for (const auto& [id, entry] : table) {
    json::object fields = to_json(entry);
    if (!entry.name.empty()) fields["name"] = entry.name;
    out[id] = std::move(fields);
  }
  return out;
}

}  // namespace

Result<SiteSettings> read_settings(const json::value& document, const std::string& default_timezone) {
  SiteSettings settings{.timezone = default_timezone};
  return read_fields(document, "", std::bind_front(read_site_key, std::ref(settings)))
      .and_then([&] { return check_settings(settings); })
      .map([&] { return std::move(settings); });
}

json::object to_json(const SiteSettings& settings) {
  json::object out;
  if (!settings.name.empty()) out["name"] = settings.name;
  out["timezone"] = settings.timezone;
  out["periods"] = to_json(settings.periods);
  out["max_stay"] = format_duration(settings.max_stay);
  out["safety_factor"] = settings.safety_factor;
  out["carry_over"] = settings.carry_over;
  out["reset"] = to_json(settings.reset);
  if (settings.hours) out["hours"] = settings.hours->text;
  if (!settings.closed.empty()) out["closed"] = to_json(settings.closed);
  out["distinct"] = kDistinctModes.at(static_cast<std::size_t>(settings.distinct));
  out["reconcile_at"] = to_json(settings.reconcile_at);
  out["reject_unknown_cards"] = settings.reject_unknown_cards;
  if (settings.retention) out["retention"] = retention_text(*settings.retention);
  if (settings.attendance_retention)
    out["attendance_retention"] = retention_text(*settings.attendance_retention);
  if (settings.alerts != AlertSettings{}) out["alerts"] = to_json(settings.alerts);
  if (!settings.allowed_origins.empty())
    out["allowed_origins"] = json::array(settings.allowed_origins.begin(), settings.allowed_origins.end());
  json::object zones = table_to_json(settings.zones);
  for (const auto& rule : table_to_json(settings.zone_rules)) zones[rule.key()] = rule.value();
  out["zones"] = std::move(zones);
  out["devices"] = table_to_json(settings.devices);
  out["classes"] = table_to_json(settings.classes);
  return out;
}

void merge_patch(json::value& target, const json::value& patch) {
  if (!patch.is_object()) {
    target = patch;
    return;
  }
  json::object& members = target.is_object() ? target.get_object() : target.emplace_object();
  for (const auto& [key, value] : patch.get_object()) {
    if (value.is_null()) {
      members.erase(key);
    } else {
      merge_patch(members[key], value);
    }
  }
}

}  // namespace headcount
