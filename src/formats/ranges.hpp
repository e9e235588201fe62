#pragma once

#include "counting/calendar.hpp"

namespace headcount {

/// Reads a window that is relative to `now`: today, yesterday, this_week, last_week, this_month, last_month,
/// this_year, last_year, or a number of days that end with today, such as 7d. Days start at local midnight,
/// and weeks on Monday.
Result<Window> parse_range(std::string_view text, Instant now, const TimeZone& zone, std::string_view field);

}  // namespace headcount
