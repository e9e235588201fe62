#pragma once

// A simulated place with a door counter, whose true count is known.

#include <map>
#include <random>

#include "support/events.hpp"

namespace headcount {

struct Building {
  /// The mean arrivals in each hour of the day.
  std::function<double(int hour)> arrivals = [](int hour) { return hour >= 8 && hour < 18 ? 60.0 : 0.0; };
  Duration stay = 2h;  ///< Each stay is from half of this to one and a half times.
  double missed_in = 0, missed_out = 0;
  std::string zone = "r", device = "door";

  struct Days {
    std::vector<Event> events;  ///< Crossings, every quarter of an hour that had any.
    std::map<Instant, std::int64_t> inside{{kMinTime, 0}};

    std::int64_t truth_at(Instant time) const { return std::prev(inside.upper_bound(time))->second; }
  };

  Days run(int days, int seed = 1) const {
    std::mt19937_64 random(seed);
    const auto share = [&] { return std::uniform_real_distribution()(random); };
    std::map<Duration, std::array<std::int64_t, 3>>
        quarters;  // Counted in, counted out, and the true change.
    for (int hour = 0; hour < 24 * days; ++hour) {
      for (int left = arrivals(hour % 24) > 0 ? std::poisson_distribution(arrivals(hour % 24))(random) : 0;
           left > 0; --left) {
        const Duration came = hour * 1h + std::chrono::duration_cast<Duration>(share() * 1h);
        const Duration went = came + std::chrono::duration_cast<Duration>((0.5 + share()) * stay);
        quarters[came / 15min * 15min][0] += share() >= missed_in;
        quarters[came / 15min * 15min][2] += 1;
        quarters[went / 15min * 15min][1] += share() >= missed_out;
        quarters[went / 15min * 15min][2] -= 1;
      }
    }
    Days made;
    for (const auto& [time, quarter] : quarters) {
      made.inside.emplace(kStart + time, made.truth_at(kNever) + quarter[2]);
      if (time < days * 24h)
        made.events.emplace_back(crossings(zone, time, quarter[0], quarter[1])).device_id = device;
    }
    return made;
  }
};

}  // namespace headcount
