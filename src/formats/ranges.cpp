#include "formats/ranges.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "formats/durations.hpp"

namespace headcount {

Result<Window> parse_range(std::string_view text, Instant now, const TimeZone& zone, std::string_view field) {
  using namespace std::chrono;
  const auto between = [&](local_days from, local_days to) {
    return Window{zone.instant_of(from), zone.instant_of(to)};
  };
  const local_days today = floor<days>(zone.local_of(now));
  std::string name = absl::AsciiStrToLower(std::string(text));
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  if (name == "today") return between(today, today + days{1});
  if (name == "yesterday") return between(today - days{1}, today);

  const int back = name.starts_with("last") ? 1 : 0;
  const std::string unit = back == 1 || name.starts_with("this") ? name.substr(4) : "";
  const year_month_day date{today};
  if (unit == "week") {
    const local_days monday = today - (weekday{today} - Monday) - weeks{back};
    return between(monday, monday + weeks{1});
  }
  if (unit == "month" || unit == "year") {
    const months length{unit == "month" ? 1 : 12};
    const year_month first = date.year() / (unit == "month" ? date.month() : January) - back * length;
    return between(local_days{first / 1}, local_days{(first + length) / 1});
  }
  const Duration length = parse_duration(text, field).value_or(Duration::zero());
  if (length > Duration::zero() && length % days{1} == Duration::zero())
    return between(today + days{1} - floor<days>(length), today + days{1});
  return refuse("bad_value",
                fmt::format("{} must be today, yesterday, this_week, last_week, this_month, last_month, "
                            "this_year, last_year, or whole days such as 7d",
                            field));
}

}  // namespace headcount
