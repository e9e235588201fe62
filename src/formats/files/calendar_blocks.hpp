#pragma once

// Cuts a calendar into pieces for libical, which takes a hundred times a text's size in memory, knows no line
// numbers, and accepts a file that is cut short.

#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"

namespace headcount::files {

/// One component, with its lines unfolded and only the properties that a timetable needs.
struct CalendarBlock {
  std::size_t line = 0;
  std::string text;
};

struct CalendarBlocks {
  std::vector<CalendarBlock> events, time_zones;
};

Result<CalendarBlocks> cut_calendar(std::string_view text);

}  // namespace headcount::files
