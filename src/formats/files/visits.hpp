#pragma once

#include "formats/files/event_queue.hpp"

namespace headcount::files {

/// Adds an `in` and an `out` to `events` for each visit. In `visits`, a visit is an `in` that expires a
/// moment after the visit's end, if it has one. Overlapping visits of one person to one zone are merged, as
/// long as the result stays within kMaxStay. Visits that only touch stay separate.
void add_visits(EventQueue& visits, EventQueue& events);

/// If the event looks like the `in` or the `out` of a visit that has an end, returns that end.
std::optional<Instant> end_of_visit(const Event& event);

}  // namespace headcount::files
