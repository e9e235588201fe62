#pragma once

#include <string>
#include <string_view>

#include "counting/calendar.hpp"
#include "counting/problem.hpp"
#include "counting/time.hpp"

namespace headcount {

/// Reads RFC 3339 and its everyday relaxations: a space for the T, no seconds, no offset (then the time is
/// in `zone`), or a bare date (midnight). Digits past microseconds are dropped. The message of a refusal
/// names `field`.
Result<Instant> parse_time(std::string_view text, const TimeZone& zone, std::string_view field);

/// Whether a time that parse_time has accepted includes an offset.
inline bool has_offset(std::string_view text) {
  constexpr std::size_t kDateLength = 10;
  return text.ends_with('Z') || text.find_first_of("+-z", kDateLength) != std::string_view::npos;
}

/// Reads Unix time in seconds or milliseconds. Only 2001 to 2286 is taken, where the two cannot be confused.
Result<Instant> from_unix_time(double number, std::string_view field);

/// Reads the seconds or milliseconds of a clock that has fallen back to 1970 or 2000. Returns nothing for any
/// other number.
std::optional<Instant> from_early_unix_time(double number);

/// RFC 3339 with the zone's offset, and a fraction only where there is one.
std::string format_time(Instant time, const TimeZone& zone);

/// Like format_time, but with no offset unless a clock change repeats that time.
std::string format_local_time(Instant time, const TimeZone& zone);

/// Reads and writes "YYYY-MM-DD".
Result<Date> parse_date(std::string_view text, std::string_view field);
std::string format_date(Date date);

/// Reads "HH:MM" or "H:MM".
Result<TimeOfDay> parse_time_of_day(std::string_view text, std::string_view field);
std::string format_time_of_day(TimeOfDay time);

}  // namespace headcount
