#pragma once

// A visit from a file is an `in` that expires a moment after the visit's end, and an `out` at that end.
// Within one upload, visits that overlap are merged before they are sent. Across uploads they are not, as
// when a later export has the same visit with a later end, and the earlier `out` would end both. So the visit
// that ends first is given a session of its own. Nothing is deleted, and voiding either upload leaves the
// other as it was.

#include "ingest/writer.hpp"

namespace headcount {

/// Does that for the stored visits that overlap each other in or near `span`, and returns how many it
/// changed. Safe to repeat. May throw StoreError.
std::int64_t join_overlapping_visits(Writer& writer, Site& site, Window span);

}  // namespace headcount
