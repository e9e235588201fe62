#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "counting/time.hpp"

namespace headcount::files {

enum class DateOrder : std::uint8_t { ymd, dmy, mdy };

/// A date as written, whose numbers may leave open which is the day.
struct WrittenDate {
  enum class Form : std::uint8_t {
    settled,    ///< The numbers are year, month and day.
    year_last,  ///< 03/04/2026
    short_year  ///< 03/04/26
  };
  std::array<int, 3> numbers{};
  Form form = Form::settled;

  /// Returns nothing if the numbers are not a date in that order. A two-digit year lies in 1969 to 2068.
  std::optional<std::chrono::local_days> read_as(DateOrder order) const;
};

/// A date, a time of day or both.
struct WrittenTime {
  std::optional<WrittenDate> date;
  std::optional<Duration> clock;
  std::optional<Duration> offset;
  bool starts_range = false;  ///< As 09:00 does in "09:00-10:00".
};

/// Reads the spellings of spreadsheets and time clocks, which docs/files.md lists. Every character must
/// have a meaning, so a zone such as "CST", which has several, gives nothing.
std::optional<WrittenTime> scan_time(std::string_view text);

}  // namespace headcount::files
