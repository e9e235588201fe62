#pragma once

// The weekdays, times and weeks in a timetable's cells, as people write them.

#include <chrono>
#include <optional>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "counting/time.hpp"

namespace headcount::files {

/// Reads "Tue Thu", "Monday-Friday", "MWF" or "周一至周五", and returns the days from Monday on. A number is
/// a day only if `monday_is_one`, since others count from Sunday or from 0.
Result<std::vector<std::chrono::weekday>> read_weekdays(std::string_view cell, bool monday_is_one);

/// Whether a heading such as "星期" or "Day (1=Mon)" says that Monday is day 1.
bool numbers_days_from_monday(std::string_view heading);

struct LessonTimes {
  TimeOfDay start{}, end{};
};

/// Whether a cell holds a time of day, or two as in "09:00-09:45".
bool is_lesson_time(std::string_view cell);
bool is_time_range(std::string_view cell);

/// Reads the two cells, or both times from `start` if `end` is empty. A date beside a time is ignored.
Result<LessonTimes> read_lesson_times(std::string_view start, std::string_view end);

/// Reads "A", "Week B", "2" or "双周" as a place in the cycle, from 0. Returns nothing for every week.
Result<std::optional<int>> read_week_of_cycle(std::string_view cell);

/// Reads "2", "2w", "every 2 weeks" or "fortnightly". Returns nothing for an empty cell.
Result<std::optional<std::chrono::weeks>> read_week_interval(std::string_view cell);

}  // namespace headcount::files
