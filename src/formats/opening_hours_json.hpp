#pragma once

#include "counting/opening_hours.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Reads rules such as "mon-fri 08:00-18:00; sat 10:00-14:00", as OpenStreetMap writes the simple ones. They
/// may also be a list of rules, or a table by days. A later rule replaces an earlier one for its days.
Result<OpeningHours> read_opening_hours(const json::value& value, const std::string& path);

/// Reads a list of dates, such as "2026-12-25", and of ranges, such as "2026-12-24..2027-01-02".
Result<ClosedDates> read_closed_dates(const json::value& value, const std::string& path);
json::array to_json(const ClosedDates& closed);

}  // namespace headcount
