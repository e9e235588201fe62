#pragma once

#include <string>

#include "counting/calendar.hpp"
#include "counting/occupancy.hpp"

namespace headcount {

/// Formats a time as "2026-03-14 08:30", with seconds only if they are not zero.
std::string short_time(Instant time, const TimeZone& zone);

std::string label_of(Window window, const TimeZone& zone);

/// Returns the zone's label, indented under its parent.
std::string label_of(const std::string& zone_id, const SiteSettings& settings);

/// Formats a share as "93%".
std::string percent_of(double share);
/// Formats a count's range as "35 to 47".
std::string range_of(const Heads& heads);
/// Whether any count has a range, or differs from plain arithmetic.
bool has_estimates(const Occupancy& occupancy);

}  // namespace headcount
