#pragma once

// Reads the events of an iCalendar file through libical.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/problem.hpp"

namespace headcount::files {

/// A time as a calendar writes it.
struct CalendarTime {
  LocalTime local;
  bool is_date = false;
  /// Converts any reading of this time's clock. A time with no zone is on the site's clock.
  std::function<Instant(LocalTime)> instant_of;

  Instant instant() const { return instant_of(local); }
};

/// An RRULE that is weekly, or that a weekly one can stand for.
struct WeeklyRule {
  std::vector<std::chrono::weekday> days;  ///< If empty, the weekday of the entry's start.
  std::chrono::weeks every{1};
  std::chrono::weekday week_start = std::chrono::Monday;
  std::optional<CalendarTime> until;  ///< Inclusive.
  int count = 0;                      ///< 0 for no limit.
};

struct CalendarEntry {
  std::size_t line = 0;
  std::string uid, summary, description, location;
  std::vector<std::string> categories;
  bool cancelled = false;
  std::optional<CalendarTime> start;
  Duration length{};
  std::optional<WeeklyRule> rule;
  std::vector<CalendarTime> excluded, added;  ///< EXDATE and RDATE.
  std::optional<CalendarTime> replaces;       ///< RECURRENCE-ID.
  bool replaces_the_rest = false;             ///< RANGE=THISANDFUTURE.
  std::string fault;                          ///< Why the entry cannot be used; empty if it can.
};

/// Returns the file as UTF-8 if it is a calendar, and otherwise nothing.
Result<std::optional<std::string>> calendar_text(std::string_view bytes, const std::string& encoding);

/// Refuses a calendar that is cut short or too large. No rule is expanded.
Result<std::vector<CalendarEntry>> read_calendar_entries(std::string_view text, const TimeZone& site_zone);

}  // namespace headcount::files
