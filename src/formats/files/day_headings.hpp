#pragma once

#include <string>
#include <vector>

#include "formats/files/wide_sheet.hpp"

namespace headcount::files {

/// Whether a heading is a date, or a day of the month such as "14" or "Thu 14".
bool is_day_heading(std::string_view heading);

/// Returns such as "2026-03-14".
std::string date_text(std::chrono::local_days day);

/// Returns the date of each heading, as text. A heading between two days, such as a holiday's name, is the
/// day that belongs there, and so is a weekday's name at either end. Any other gets an empty text. The month
/// comes from the hints, or from the table's rows before `header`.
Result<std::vector<std::string>> dates_of(const std::vector<std::string_view>& headings, const Table& table,
                                          std::size_t header, const DayHints& hints);

}  // namespace headcount::files
