#include "formats/files/punches.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <span>
#include <vector>

#include "counting/calendar.hpp"
#include "formats/files/row_event.hpp"

namespace headcount::files {
namespace {

using namespace std::chrono_literals;

constexpr auto kRepeatWithin = 1min;
constexpr auto kLongestNight = 14h;
/// The time between two stays of one person is either a break or a rest.
constexpr auto kLongestBreak = 2h, kShortestRest = 8h;

struct Punch {
  Instant time;
  std::uint32_t index;  ///< In the queue's order.
  std::uint32_t period, zone;
  std::optional<Direction> given;
};

/// Whether the punch at `at` and the next one, which is on the next day, can be one shift.
bool can_span_night(std::span<const Punch> punches, std::size_t at) {
  const auto is_natural = [](Duration pause) { return pause <= kLongestBreak || pause >= kShortestRest; };
  return punches[at + 1].time - punches[at].time <= kLongestNight &&
         (at == 0 || is_natural(punches[at].time - punches[at - 1].time)) &&
         (at + 2 == punches.size() || is_natural(punches[at + 2].time - punches[at + 1].time));
}

/// Returns, for each of one person's punches, whether it starts a shift that the next one ends on the next
/// day. It chooses the pairs that leave the fewest punches over, and among those the fewest nights and
/// overlong days.
std::vector<bool> night_starts(std::span<const Punch> punches) {
  constexpr double kLeftOver = 1, kNight = 0.01, kHourTooLong = 0.02;
  std::vector<double> cost(punches.size() + 1);  // Of the punches from each on.
  std::vector<bool> pairs(punches.size()), starts(punches.size());
  for (std::size_t at = punches.size(); at-- > 0;) {
    cost[at] = kLeftOver + cost[at + 1];
    if (at + 1 == punches.size()) continue;
    const Punch &first = punches[at], &second = punches[at + 1];
    const bool night = first.period != second.period;
    if (first.given == Direction::out || second.given == Direction::in ||
        (night && !can_span_night(punches, at)))
      continue;
    const double hours = std::chrono::duration<double>(second.time - first.time) / 1h;
    const double paired = cost[at + 2] + (night ? kNight : 0) + kHourTooLong * std::max(0.0, hours - 12);
    pairs[at] = paired <= cost[at];
    cost[at] = std::min(cost[at], paired);
  }
  for (std::size_t at = 0; at < punches.size(); at += pairs[at] ? 2 : 1)
    starts[at] = pairs[at] && punches[at].period != punches[at + 1].period;
  return starts;
}

/// Calls `visit` with each run of punches that have the same `key`, which it sorts them by.
void each_group(std::span<Punch> punches, const auto& key, const auto& visit) {
  std::ranges::stable_sort(punches, {}, key);
  for (auto first = punches.begin(), end = first; first != punches.end(); first = end) {
    end = std::find_if(first, punches.end(), [&](const Punch& punch) { return key(punch) != key(*first); });
    visit(std::span(first, end));
  }
}

bool pair_better_without_zones(const std::vector<std::vector<Punch>>& people) {
  std::ptrdiff_t days = 0, fewer_left_over = 0;
  for (std::vector<Punch> punches : people) {
    each_group(
        punches, [](const Punch& punch) { return punch.period; },
        [&](std::span<Punch> day) {
          ++days;
          fewer_left_over -= std::ssize(day) % 2;
          each_group(
              day, [](const Punch& punch) { return punch.zone; },
              [&](std::span<Punch> zone) { fewer_left_over += std::ssize(zone) % 2; });
        });
  }
  return 2 * fewer_left_over >= days;
}

/// Sets the directions of one person's punches in one zone. A repeat gets none.
void direct(std::span<const Punch> all, bool whole_days, std::vector<std::optional<Direction>>& directions,
            Punched& done) {
  std::vector<Punch> punches;
  for (const Punch& punch : all) {
    if (punch.given || punches.empty() || punch.time - punches.back().time > kRepeatWithin)
      punches.push_back(punch);
  }
  done.repeats += all.size() - punches.size();
  const std::vector<bool> starts = whole_days ? night_starts(punches) : std::vector<bool>(punches.size());
  for (std::size_t at = 0; at < punches.size(); ++at) {
    const Punch& punch = punches[at];
    const bool ends_night = at > 0 && starts[at - 1];
    const bool first_of_period = at == 0 || punches[at - 1].period != punch.period;
    const bool inside = !first_of_period && directions[punches[at - 1].index] == Direction::in;
    // A night worker's first punch ends a shift that began before the file did.
    const bool ends_unseen_night = first_of_period && at + 1 < punches.size() && starts[at + 1] &&
                                   punches[at + 1].period == punch.period;
    const bool leaves = !starts[at] && (ends_night || inside || ends_unseen_night);
    directions[punch.index] = punch.given.value_or(leaves ? Direction::out : Direction::in);
    done.nights += ends_night && !punch.given ? 1 : 0;
  }
}

}  // namespace

Punched add_punches(EventQueue& punches, const SiteSettings& settings, bool zones_are_guessed,
                    EventQueue& events) {
  const Calendar calendar(settings);
  absl::flat_hash_map<std::string, std::uint32_t> person_numbers, zone_numbers;
  std::vector<std::vector<Punch>> people;
  Window period{kMinTime, kMinTime};
  std::uint32_t index = 0, periods = 0;
  punches.for_each([&](Event& event, Place /*place*/, bool /*alone*/) {
    if (!period.contains(event.timestamp)) {
      period = calendar.period_at(event.timestamp);
      ++periods;
    }
    const Pass& pass = std::get<Pass>(event.what);
    const DeviceSettings* device = settings.device(event.device_id);
    const bool given = event.seq == kDirectedPunch || (device && device->direction);
    const std::uint32_t person = person_numbers.try_emplace(pass.id, people.size()).first->second;
    if (person == people.size()) people.emplace_back();
    people[person].push_back({event.timestamp, index++, periods,
                              zone_numbers.try_emplace(event.zone_id, zone_numbers.size()).first->second,
                              given ? std::optional(pass.direction) : std::nullopt});
    return true;
  });

  Punched done;
  const auto is_declared = [&](const auto& zone) { return settings.zones.contains(zone.first); };
  done.zones_dropped = zones_are_guessed && zone_numbers.size() > 1 &&
                       std::ranges::none_of(zone_numbers, is_declared) && pair_better_without_zones(people);
  const bool whole_days = settings.periods == SiteSettings{}.periods;
  std::vector<std::optional<Direction>> directions(index);
  for (std::vector<Punch>& own : people) {
    each_group(
        own, [&](const Punch& punch) { return done.zones_dropped ? 0 : punch.zone; },
        [&](std::span<Punch> zone) { direct(zone, whole_days, directions, done); });
  }

  index = 0;
  punches.for_each([&](Event& event, Place place, bool /*alone*/) {
    const std::optional<Direction> direction = directions[index++];
    if (!direction) return true;
    Pass& pass = std::get<Pass>(event.what);
    pass.direction = *direction;
    if (pass.direction == Direction::out) pass.expires_at.reset();
    if (event.seq == kDirectedPunch) event.seq = 0;
    if (done.zones_dropped) event.zone_id = kMainZone;
    events.add(event, place, EventQueue::Seq::numbered);
    return true;
  });
  return done;
}

}  // namespace headcount::files
