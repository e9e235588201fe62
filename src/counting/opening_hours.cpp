#include "counting/opening_hours.hpp"

#include <algorithm>

#include "counting/calendar.hpp"

namespace headcount {

HoursOfDay OpeningHours::always_closed() const {
  using std::chrono::hours;
  HoursOfDay closed = HoursOfDay().set();
  for (const Opening& opening : openings) {
    for (hours hour = std::chrono::floor<hours>(opening.from); hour < opening.to; ++hour)
      closed.reset(hour.count() % 24);
  }
  return closed;
}

bool is_closed(const ClosedDates& closed, std::chrono::local_days day) {
  return std::ranges::any_of(closed,
                             [&](DateRange range) { return range.first <= day && day <= range.last; });
}

std::vector<Window> open_parts(Window window, const OpeningHours* hours, const ClosedDates& closed,
                               const TimeZone& zone) {
  using std::chrono::days;
  std::vector<Window> openings;
  const auto add = [&](LocalTime from, LocalTime to) {
    const Window part{std::max(window.from, zone.instant_of(from)), std::min(window.to, zone.instant_of(to))};
    if (!part.empty()) openings.push_back(part);
  };
  const auto last = std::chrono::floor<days>(zone.local_of(window.to));
  for (auto day = std::chrono::floor<days>(zone.local_of(window.from)) - days{1}; day <= last; ++day) {
    if (is_closed(closed, day)) continue;
    if (!hours) {
      add(day, day + days{1});
      continue;
    }
    for (const OpeningHours::Opening& opening : hours->openings) {
      if (opening.day == std::chrono::weekday{day}) add(day + opening.from, day + opening.to);
    }
  }
  std::ranges::sort(openings, {}, &Window::from);
  std::vector<Window> parts;
  for (const Window opening : openings) {
    if (parts.empty() || parts.back().to < opening.from) parts.push_back(opening);
    parts.back().to = std::max(parts.back().to, opening.to);
  }
  return parts;
}

}  // namespace headcount
