#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counting/classes.hpp"
#include "counting/event.hpp"
#include "counting/opening_hours.hpp"
#include "counting/problem.hpp"
#include "counting/time.hpp"

namespace headcount {

enum class DistinctMode : std::uint8_t { exact, bitmap, hll };
enum class CountFrom : std::uint8_t { both, sensors };

/// When a sensor count starts afresh. The settings spell these as false, true and "auto".
enum class Reset : std::uint8_t { never, each_period, automatic };
/// What anyone may see of a zone, with no key.
enum class Publicity : std::uint8_t { none, level, count };

/// `max_stay`, `carry_over`, `reset` and `hours`, when left out, come from the nearest ancestor, then the
/// site.
struct ZoneSettings {
  std::string name;
  std::string parent_id;
  std::optional<std::int64_t> capacity;
  std::optional<Duration> max_stay;
  std::optional<bool> carry_over;
  std::optional<Reset> reset;
  CountFrom count_from = CountFrom::both;
  std::optional<OpeningHours> hours;
  Publicity publicity = Publicity::none;

  bool operator==(const ZoneSettings&) const = default;
};

/// Fills in and corrects what one device sends: what is set here replaces what the event says.
struct DeviceSettings {
  std::string name;
  std::string zone_id;
  std::optional<Direction> direction;
  bool server_clock = false;
  /// The device is mounted backwards. A pass is reversed when it arrives. Crossings and totals are reversed
  /// when they are counted, so that a recount corrects them and a total keeps its baseline.
  bool reversed = false;
  std::int64_t wraps_at = 0;  ///< The first total that the device cannot show; 0 if it never wraps.
  std::string other_zone_id;  ///< The zone on the far side of the device's door.
  std::optional<Duration> silent_after;

  bool operator==(const DeviceSettings&) const = default;
};

/// The suffix of the device id in the copy of a door's event for the zone on the door's far side.
inline constexpr char kFarSide = '~';

struct AlertSettings {
  /// The kinds of alert that a site can ignore.
  static constexpr std::array<std::string_view, 8> kOptional{
      "over_capacity", "correction_differs", "reconciliation_differs", "device_silent",
      "source_down",   "reject_burst",       "counter_silent",         "counter_unbalanced"};

  double difference_percent = 1;
  double capacity_clear_percent = 90;  ///< The alert clears when the count falls to this share of capacity.
  std::int64_t rejects_per_minute = 100;
  std::set<std::string_view> ignore;  ///< A subset of kOptional.

  bool too_far_off(std::int64_t error, std::int64_t found) const {
    return 100 * static_cast<double>(std::abs(error)) > difference_percent * static_cast<double>(found);
  }

  bool operator==(const AlertSettings&) const = default;
};

inline constexpr Duration kForever = Duration::max();

/// Whether `text` is the pattern, or begins with all of a pattern that ends in "*" but for that star.
inline bool matches_pattern(std::string_view text, std::string_view pattern) {
  return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1)) : text == pattern;
}

struct SiteSettings {
  std::string name;
  std::string timezone = "UTC";
  std::vector<TimeOfDay> periods{TimeOfDay{0}};  ///< Sorted, without duplicates.
  Duration max_stay = std::chrono::hours{12};
  double safety_factor = 1.5;
  bool carry_over = true;
  Reset reset = Reset::automatic;
  DistinctMode distinct = DistinctMode::exact;
  std::vector<TimeOfDay> reconcile_at{std::chrono::hours{3}};  ///< Sorted; empty for never.
  bool reject_unknown_cards = false;
  /// How long events are kept, or kForever. While this is unset, no events are deleted.
  std::optional<Duration> retention;
  AlertSettings alerts;
  std::map<std::string, ZoneSettings, std::less<>> zones;
  std::map<std::string, DeviceSettings, std::less<>> devices;
  Classes classes;
  std::optional<OpeningHours> hours;
  ClosedDates closed;
  /// How long marks and the results of lessons are kept. While this is unset, none are deleted.
  std::optional<Duration> attendance_retention;
  /// The settings of *rooms*: undeclared zones whose ids match a pattern such as "match-*".
  std::map<std::string, ZoneSettings, std::less<>> zone_rules;
  std::vector<std::string> allowed_origins;  ///< The pages that may open presence sockets, in lower case.

  /// Returns the longest rule that matches a zone that is not declared, or null.
  const ZoneSettings* rule_for(std::string_view zone_id) const;
  /// Returns the zone's own settings or its rule's, or null.
  const ZoneSettings* zone(std::string_view zone_id) const {
    const auto found = zones.find(zone_id);
    return found == zones.end() ? rule_for(zone_id) : &found->second;
  }
  /// Returns an empty id for a top-level zone.
  std::string_view parent_of(std::string_view zone_id) const {
    const ZoneSettings* found = zone(zone_id);
    return found ? std::string_view(found->parent_id) : "";
  }
  /// Whether the zone is `outer` or lies below it. Every zone is within the site, whose id is "".
  bool is_within(std::string_view zone_id, std::string_view outer) const;
  /// Returns the `max_stay` that a zone has or inherits.
  Duration max_stay_of(std::string_view zone_id) const;

  std::optional<std::int64_t> capacity_of(std::string_view zone_id) const {
    const ZoneSettings* found = zone(zone_id);
    return found ? found->capacity : std::nullopt;
  }
  /// Returns the hours that a zone has or inherits, or null. The site's id is "".
  const OpeningHours* hours_of(std::string_view zone_id) const;

  /// How long a stay lasts with no further event, in a zone with this `max_stay`.
  Duration ttl_of(Duration stay) const;
  Duration longest_ttl() const;

  /// Returns the id under which a device has settings, or an empty id. One line of a device, such as X1/2,
  /// uses the settings of X1 unless it has its own.
  std::string_view declared_as(std::string_view device_id) const;
  /// Returns the device's settings, or null if it has none.
  const DeviceSettings* device(std::string_view device_id) const;
  /// How the crossings and totals of a device, or of its far side, are counted.
  struct Counter {
    bool reversed = false;
    std::int64_t wraps_at = 0;

    bool operator==(const Counter&) const = default;
  };
  Counter counter(std::string_view device_id) const;

  bool operator==(const SiteSettings&) const = default;
};

/// Returns the mirrored event for the zone on a door's far side, if any: entering one zone is leaving the
/// other.
std::optional<Event> far_side_of(const Event& event, const SiteSettings& settings);

/// The rest of the program assumes that settings have passed this check.
Result<void> check_settings(const SiteSettings& settings);

/// Whether the same events give the same figures under both settings. Names and capacities, say, play no
/// part.
bool count_alike(const SiteSettings& one, const SiteSettings& other);

}  // namespace headcount
