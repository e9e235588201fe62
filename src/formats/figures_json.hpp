#pragma once

#include "counting/figures.hpp"
#include "counting/occupancy.hpp"
#include "formats/json.hpp"

namespace headcount {

json::object to_json(const Bucket& bucket, const TimeZone& zone);

json::object to_json(const ZoneCount& zone);
json::object to_json(const Occupancy& occupancy, std::string_view site_id, const TimeZone& zone);

// Numbers to three decimals.
json::value decimal(double number);
json::value minutes_of(Duration time);

}  // namespace headcount
