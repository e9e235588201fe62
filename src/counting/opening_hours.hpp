#pragma once

#include <bitset>
#include <chrono>
#include <string>
#include <vector>

#include "counting/time.hpp"

namespace headcount {

class TimeZone;

/// A set of the 24 hours of the wall clock.
using HoursOfDay = std::bitset<24>;

/// When a place is open in each week.
struct OpeningHours {
  struct Opening {
    std::chrono::weekday day;
    std::chrono::minutes from{}, to{};  ///< From that day's midnight, so `to` may be past 24 hours.

    bool operator==(const Opening&) const = default;
  };

  std::string text;  ///< As the settings spell it.
  std::vector<Opening> openings;

  /// The hours of the day that are not open on any day, even in part.
  HoursOfDay always_closed() const;

  bool operator==(const OpeningHours&) const = default;
};

/// Local dates, both included.
struct DateRange {
  std::chrono::local_days first, last;

  bool operator==(const DateRange&) const = default;
};
using ClosedDates = std::vector<DateRange>;

bool is_closed(const ClosedDates& closed, std::chrono::local_days day);

/// Returns the open parts of a window, in order. With no `hours`, only the closed dates are left out. An
/// opening that runs past midnight belongs to the day on which it starts.
std::vector<Window> open_parts(Window window, const OpeningHours* hours, const ClosedDates& closed,
                               const TimeZone& zone);

}  // namespace headcount
