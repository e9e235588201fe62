#pragma once

#include <string>
#include <string_view>

#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// Reads the lessons of an iCalendar file. If `group` is given, they are all that group's. An entry that is
/// no lesson is skipped with a warning, and a calendar that has only such entries is refused.
Result<ListedTimetable> read_timetable_calendar(std::string_view text, const std::string& group,
                                                SiteNames& names);

}  // namespace headcount::files
