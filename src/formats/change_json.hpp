#pragma once

#include "counting/presence_change.hpp"
#include "formats/json.hpp"
#include "formats/times.hpp"

namespace headcount {

inline json::object to_json(const PresenceChange& change, const TimeZone& zone) {
  json::object out{
      {"timestamp", format_time(change.time, zone)}, {"zone_id", change.zone_id}, {"change", change.name()}};
  if (!change.person_id.empty()) out["person_id"] = change.person_id;
  return out;
}

}  // namespace headcount
