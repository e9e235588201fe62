#include "ingest/intake/overlaps.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace headcount {
namespace {

/// X1 for X1/2.
std::string whole_of(const std::string& device_id) { return device_id.substr(0, device_id.rfind('/')); }

/// When the lines of some devices have reported.
class LineReports {
 public:
  void watch(const Event& event) { by_device_[whole_of(event.device_id)]; }

  void note(const Event& event, Instant time) {
    const bool totals = std::holds_alternative<Totals>(event.what);
    if (!totals && !std::holds_alternative<Crossings>(event.what)) return;
    by_zone_[event.zone_id].insert(time);
    const auto device = by_device_.find(whole_of(event.device_id));
    if (device != by_device_.end()) device->second[{event.device_id, event.zone_id, totals}].insert(time);
  }

  /// Whether a report in (from, to] has the people of this watched event.
  bool cover(const Event& event, Instant from, Instant to, bool by_any_device) const {
    const auto any_within = [&](const std::set<Instant>& times) {
      const auto next = times.upper_bound(from);
      return next != times.end() && *next <= to;
    };
    if (by_any_device) return by_zone_.contains(event.zone_id) && any_within(by_zone_.at(event.zone_id));
    const std::string whole = whole_of(event.device_id);
    return std::ranges::any_of(by_device_.at(whole), [&](const auto& entry) {
      const Line& line = entry.first;
      const bool same_line =
          line.device_id == event.device_id || line.device_id == whole || event.device_id == whole;
      const bool same_people = std::holds_alternative<Count>(event.what) ? line.zone_id == event.zone_id
                                                                         : line.totals && same_line;
      return same_people && any_within(entry.second);
    });
  }

 private:
  struct Line {
    std::string device_id, zone_id;
    bool totals = false;

    auto operator<=>(const Line&) const = default;
  };

  std::map<std::string, std::map<Line, std::set<Instant>>> by_device_;
  std::map<std::string, std::set<Instant>> by_zone_;
};

}  // namespace

std::vector<std::size_t> find_overlaps(Journal& journal, const SiteHead& head, std::span<const Event> events,
                                       std::span<const Overlap> candidates, Instant now) {
  if (candidates.empty()) return {};
  const auto time_of = [&](const Event& event) { return event.stamped ? now : event.timestamp; };
  LineReports reports;
  Window window{kNever, kMinTime};
  for (const auto& [place, reach, unplaced] : candidates) {
    const Instant time = time_of(events[place]);
    window = {std::max(std::min(window.from, time - reach), kMinTime), std::max(window.to, time + kMoment)};
    reports.watch(events[place]);
  }
  for (const Event& event : events) reports.note(event, time_of(event));
  journal.scan(head, {.window = window, .among = Among::sensors}, [&](const Event& event) {
    reports.note(event, event.timestamp);
    return true;
  });

  std::vector<std::size_t> places;
  for (const auto& [place, reach, unplaced] : candidates) {
    const Instant time = time_of(events[place]);
    if (reports.cover(events[place], time - reach, time, unplaced)) places.push_back(place);
  }
  return places;
}

}  // namespace headcount
