#pragma once

// Short ways to write events and settings in tests.

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "counting/event.hpp"
#include "counting/occupancy.hpp"
#include "formats/event_json.hpp"
#include "formats/settings_json.hpp"

namespace headcount {

using namespace std::chrono_literals;

/// A Monday's midnight, in UTC. Tests count time from here.
inline constexpr Instant kStart{std::chrono::sys_days{std::chrono::year{2026} / 3 / 2}};

inline SiteSettings settings_from(std::string_view document) {
  return read_settings(parse_json(document).value(), "UTC").value();
}

inline Event event_in(const std::string& zone, Duration time, decltype(Event::what) what) {
  return {.what = std::move(what), .zone_id = zone, .timestamp = kStart + time};
}

inline Event in(const std::string& person, const std::string& zone, Duration time,
                const std::string& session = "") {
  return event_in(zone, time, Pass{.id = person, .direction = Direction::in, .session_id = session});
}

inline Event out(const std::string& person, const std::string& zone, Duration time,
                 const std::string& session = "") {
  return event_in(zone, time, Pass{.id = person, .direction = Direction::out, .session_id = session});
}

inline Event roll_call(const std::string& zone, Duration time, std::vector<std::string> present) {
  std::ranges::sort(present);
  return event_in(zone, time, RollCall{std::move(present)});
}

inline Event crossings(const std::string& zone, Duration time, std::int64_t in, std::int64_t out = 0) {
  return event_in(zone, time, Crossings{in, out});
}

inline Event total(const std::string& zone, Duration time, std::int64_t in) {
  Event event = event_in(zone, time, Totals{.in = in});
  event.device_id = "turnstile";
  return event;
}

inline Event until(Duration time, Event event) {
  std::get<Pass>(event.what).expires_at = kStart + time;
  return event;
}

inline Event by_card(Event event) {
  std::get<Pass>(event.what).by_card = true;
  return event;
}

inline Event with_seq(std::int64_t seq, Event event) {
  event.seq = seq;
  return event;
}

/// The counts above 0, with the site's under "".
using CountsById = std::map<std::string, std::int64_t>;

inline CountsById counts_in(const Occupancy& occupancy) {
  CountsById counts{{"", occupancy.count}};
  for (const ZoneCount& zone : occupancy.zones) counts[zone.zone_id] = zone.count;
  std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  return counts;
}

inline void PrintTo(const Event& event, std::ostream* to) { *to << to_text(to_json(event, {})); }

inline void PrintTo(const Presence& person, std::ostream* to) {
  *to << person.person_id << " in " << person.zone_id << " since " << (person.last_seen - kStart) / 1s << "s";
}

}  // namespace headcount
