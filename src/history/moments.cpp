#include "history/moments.hpp"

#include <algorithm>

#include "counting/tally.hpp"

namespace headcount {

Occupancy occupancy_at(Past& past, std::string_view zone_id, Instant time) {
  const Window recent{past.rulebook().period_before(time).from, time + kMoment};
  const Instant opening = past.opening_time(recent.to);
  std::set<std::string> in_use;
  if (recent.from < opening) {
    for (const Slice& slice : past.history().slices({recent.from, opening})) {
      past.history().rollups(slice, std::nullopt, false,
                             [&](const RollupRow& row) { in_use.insert(row.subject.id); });
    }
  }

  const std::unique_ptr<Replay> replay = past.replay_until(std::clamp(recent.from, opening, recent.to));
  Tally tally(*replay);
  past.play(*replay, {&recent.to, 1});
  for (const auto& [subject, figures] : tally.close().sheet) in_use.insert(subject.id);
  Occupancy occupancy = replay->occupancy(zone_id, in_use);
  occupancy.version = past.site().position;
  return occupancy;
}

}  // namespace headcount
