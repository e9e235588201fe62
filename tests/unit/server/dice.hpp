#pragma once

#include <random>

#include "counting/roster.hpp"
#include "formats/opening_hours_json.hpp"
#include "support/events.hpp"

namespace headcount {

inline constexpr Duration kLength = 72h;

inline const std::vector<std::string> kZones{"a", "b", "c", "d", "e", "undeclared"};
inline const std::vector<std::string> kPeople{"1", "2", "01", "p", "q"};

/// Few people, zones and instants, so that the rules' corners are met often.
class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(std::ssize(choices))];
  }
  void shuffle(std::vector<Event>& events) { std::ranges::shuffle(events, random_); }

  Duration time() {
    return below(kLength / 30min) * 30min + pick<Duration>({0s, 0s, 0s, 1us, 4min, 10min + 500ms});
  }

  SiteSettings settings(bool estimates = true) {
    std::vector resets{Reset::each_period, Reset::each_period, Reset::never};
    if (estimates && one_in(2)) resets.insert(resets.end(), 6, Reset::automatic);
    const std::vector<Duration> stays{20min, 2h, 12h};
    SiteSettings site{
        .periods = pick<std::vector<TimeOfDay>>({{0h}, {4h}, {6h, 22h}}),
        .max_stay = pick(stays),
        .carry_over = !one_in(4),
        .reset = pick(resets),
        .distinct = pick<DistinctMode>({DistinctMode::exact, DistinctMode::bitmap, DistinctMode::hll})};
    for (std::int64_t index = 0; index + 1 < std::ssize(kZones); ++index) {
      ZoneSettings& zone = site.zones[kZones[index]];
      if (index > 0 && !one_in(4)) zone.parent_id = kZones[below(index)];
      if (one_in(4)) zone.max_stay = pick(stays);
      if (one_in(5)) zone.carry_over = one_in(2);
      if (one_in(5)) zone.reset = pick(resets);
      if (one_in(6))
        zone.hours =
            read_opening_hours(json::value(pick<std::string>({"09:00-17:00", "20:00-06:00"})), "").value();
      if (one_in(8)) zone.count_from = CountFrom::sensors;
    }
    // Rooms: the zone that is never declared, and perhaps the last that is.
    if (one_in(3)) {
      site.zone_rules["un*"] = site.zones.at("e");
      if (one_in(2)) {
        site.zone_rules["*"] = site.zones.at("d");
        site.zones.erase("e");
      }
    }
    return site;
  }

  std::vector<Event> history() {
    const bool sessions = one_in(2);
    const bool roll_calls = one_in(2);
    const int sensor_share = pick<int>({2, 4, 1000});
    std::vector<Duration> times(1 + below(120));
    for (Duration& each : times) each = time();
    std::vector<Event> events;
    for (std::int64_t left = 20 + below(250); left > 0; --left) {
      const Duration at = pick(times);
      Event event = one_in(sensor_share)      ? reading(pick(kZones), at)
                    : roll_calls && one_in(8) ? call(at)
                                              : pass(at, sessions);
      event.seq = one_in(4) ? below(3) : 0;
      if (event.device_id.empty() && one_in(2)) event.device_id = pick<std::string>({"north", "south"});
      if (std::ranges::find(events, event) == events.end()) events.push_back(event);
    }
    // So many that live state cannot keep them all.
    if (one_in(12)) {
      for (Duration at = 50h; at < 56h; at += 41s) events.push_back(reading("b", at));
    }
    return events;
  }

  std::vector<Member> roster() {
    const Instant handover = kStart + time();
    return {{.person_id = "p", .cards = {{"card", {one_in(2) ? kMinTime : handover - 20h, handover}}}},
            {.person_id = "q", .cards = {{one_in(2) ? "card" : "spare", {handover, kNever}}}}};
  }

 private:
  Event pass(Duration at, bool sessions) {
    const bool card = one_in(6);
    const std::string id = card ? "card" : pick(kPeople);
    const std::string session = sessions ? pick<std::string>({"", "", "x", "y"}) : "";
    Event event = one_in(3) ? out(id, pick(kZones), at, session) : in(id, pick(kZones), at, session);
    Pass& made = std::get<Pass>(event.what);
    made.by_card = card;
    if (made.direction == Direction::in && one_in(4))
      made.expires_at = event.timestamp + pick<Duration>({1us, 30min, 30h, 100h});
    return event;
  }

  Event call(Duration at) {
    std::vector<std::string> present = kPeople;
    std::erase_if(present, [&](const std::string&) { return !one_in(3); });
    return roll_call(pick(kZones), at, present);
  }

  Event reading(const std::string& zone, Duration at) {
    if (one_in(6)) return event_in(zone, at, Count{below(6)});
    if (one_in(2))
      return one_in(2) ? crossings(zone, at, below(4), below(4)) : crossings(zone, at, below(40), below(40));
    const std::vector<std::int64_t> values{0, 3, 95, 100, 104, 110, 500, 20'000};
    Event event = total(zone, at, pick(values));
    if (one_in(2)) std::get<Totals>(event.what).out = pick(values);
    return event;
  }

  std::mt19937_64 random_;
};

}  // namespace headcount
