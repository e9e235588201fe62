#include "cli/report_labels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/times.hpp"

namespace headcount {

std::string short_time(Instant time, const TimeZone& zone) {
  std::string text = format_time(time, zone).substr(0, 19);
  text[10] = ' ';
  if (text.ends_with(":00")) text.resize(16);
  return text;
}

std::string label_of(Window window, const TimeZone& zone) {
  const std::string from = short_time(window.from, zone);
  const std::string to = short_time(window.to, zone);
  if (from.ends_with(" 00:00") && to.ends_with(" 00:00")) {
    const std::string first = from.substr(0, 10);
    const std::string last = short_time(window.to - kMoment, zone).substr(0, 10);
    return first == last ? first : fmt::format("{} to {}", first, last);
  }
  return fmt::format("{} to {}", from, to.starts_with(from.substr(0, 10)) ? to.substr(11) : to);
}

std::string label_of(const std::string& zone_id, const SiteSettings& settings) {
  if (zone_id.empty()) return "Whole site";
  const auto zone = settings.zones.find(zone_id);
  const bool named = zone != settings.zones.end() && !zone->second.name.empty();
  std::string label = named ? zone->second.name : zone_id;
  for (std::string_view above = settings.parent_of(zone_id); !above.empty();
       above = settings.parent_of(above))
    label.insert(0, "  ");
  return label;
}

std::string percent_of(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string range_of(const Heads& heads) {
  return heads.low == heads.high ? std::to_string(heads.low) : fmt::format("{} to {}", heads.low, heads.high);
}

bool has_estimates(const Occupancy& occupancy) {
  return std::ranges::any_of(occupancy.zones,
                             [](const ZoneCount& zone) { return zone.heads != Heads::exactly(zone.count); });
}

}  // namespace headcount
