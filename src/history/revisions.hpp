#pragma once

// Which stored slices hindsight makes out of date, though nothing within them has changed.

#include <vector>

#include "counting/replay.hpp"
#include "storage/history_store.hpp"

namespace headcount {

/// No zone's day is as long as this, so no event revises an earlier time.
inline constexpr std::chrono::hours kLongestRevision{kSlots};

/// Returns the slices after `kept_from` that the changes or the passing of time revise, in order.
std::vector<Slice> revised_slices(HistoryView& history, const SiteHead& site, const Changes& changes);

/// Fills in how the slice depends on later events, given the replay at its end.
void note_revisions(Slice& slice, const Replay& replay, const Hindsight& hindsight, Instant now);

}  // namespace headcount
