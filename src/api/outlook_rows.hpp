#pragma once

#include "formats/json.hpp"
#include "history/outlook.hpp"

namespace headcount {

/// {from, to, expected, low, high}
json::object outlook_row(const Outlook::Hour& hour, const TimeZone& zone);
/// {trend, from}, or null.
json::value turn_or_null(const Outlook& outlook, const TimeZone& zone);

}  // namespace headcount
