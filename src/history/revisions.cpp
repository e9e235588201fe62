#include "history/revisions.hpp"

#include <algorithm>

namespace headcount {
namespace {

bool any_within(const std::vector<Minute>& minutes, Window window) {
  const auto first = std::ranges::lower_bound(minutes, minute_of(window.from));
  return !window.empty() && first != minutes.end() && *first < window.to;
}

}  // namespace

std::vector<Slice> revised_slices(HistoryView& history, const SiteHead& site, const Changes& changes) {
  std::vector<Slice> slices = history.provisional();
  const auto consider_before = [&](Instant first, Instant last) {
    std::ranges::move(history.slices({first - kLongestRevision, last}), std::back_inserter(slices));
  };
  if (!changes.sensor_minutes.empty())
    consider_before(changes.sensor_minutes.front(), changes.sensor_minutes.back());
  if (changes.recount_from) consider_before(*changes.recount_from, *changes.recount_from);

  const auto is_revised = [&](const Slice& slice) {
    const Instant end = slice.window.to;
    const Instant open_until = slice.provisional() ? kNever : slice.revised_until;
    return slice.revise_at <= site.clock || any_within(changes.sensor_minutes, {end, slice.revised_until}) ||
           any_within(changes.hand_count_minutes, {end, open_until}) ||
           (changes.recount_from && *changes.recount_from <= open_until && open_until > kMinTime);
  };
  std::erase_if(slices,
                [&](const Slice& slice) { return slice.window.to <= site.kept_from || !is_revised(slice); });
  std::ranges::sort(slices, {}, [](const Slice& slice) { return slice.window.to; });
  return slices;
}

void note_revisions(Slice& slice, const Replay& replay, const Hindsight& hindsight, Instant now) {
  for (const Sensor& sensor : replay.sensors()) {
    const std::optional<Instant> settles = sensor.revised_at();
    if (!settles) continue;
    if (*settles <= now) {
      slice.revised_until = std::max(slice.revised_until, *settles);
    } else {
      slice.revise_at = std::min(slice.revise_at, *settles);
      if (hindsight.last_hand_count() >= slice.window.to)
        slice.revised_until = std::max(slice.revised_until, hindsight.last_hand_count() + kMoment);
    }
  }
}

}  // namespace headcount
