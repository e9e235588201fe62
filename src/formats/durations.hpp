#pragma once

#include <string>
#include <string_view>

#include "counting/calendar.hpp"
#include "counting/problem.hpp"
#include "counting/time.hpp"

namespace headcount {

/// Reads "90s", "2h30m", "1.5h" or "7d"; the other units are w, ms and us. At most 100 years.
Result<Duration> parse_duration(std::string_view text, std::string_view field);
std::string format_duration(Duration duration);

/// Reads "period", "all", "hour", "day", "week", "month" or a duration of at least a second.
Result<Step> parse_step(std::string_view text, std::string_view field);

}  // namespace headcount
