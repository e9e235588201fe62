#include "formats/files/log.hpp"

#include <algorithm>

#include "counting/rulebook.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

std::uint64_t Log::events_digest(const TimeZone& zone) {
  std::uint64_t sum = 0;
  events.for_each([&](Event& event, Place /*place*/, bool /*alone*/) {
    if (event.time_zone != 0) reread(event, zone, {});
    sum += fingerprint_of(event).first;
    return true;
  });
  return sum;
}

void Log::put_rejected_in_order() {
  // A visit is two events, and both may be refused.
  std::ranges::stable_sort(rejected, {}, &Rejection::place);
  const auto same_row = [](const auto& one, const auto& other) {
    return one.place == other.place && one.message == other.message;
  };
  rejected.erase(std::unique(rejected.begin(), rejected.end(), same_row), rejected.end());
}

std::string Log::name_of(Place place) const {
  return sources[place.source] + ": " + row_name(place.line, item_lines[place.source]);
}

std::uint32_t Log::line_of(Place place) const {
  return item_of(place) ? item_lines[place.source][place.line - 1] : place.line;
}

std::optional<std::uint32_t> Log::item_of(Place place) const {
  return place.line > 0 && place.line <= item_lines[place.source].size() ? std::optional(place.line)
                                                                         : std::nullopt;
}

}  // namespace headcount::files
