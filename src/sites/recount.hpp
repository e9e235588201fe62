#pragma once

// The ways that live state comes from the journal. A new generation is always made in memory.

#include <memory>

#include "history/past.hpp"
#include "sites/stores.hpp"

namespace headcount {

/// `site` must outlive it.
Backlog backlog_of(Journal& journal, const Standpoint& site);

/// Applies the records that the state has not had yet, up to site.position. None of them may void figures.
/// It stops if another node changes the state meanwhile.
void catch_up(Journal& journal, const Standpoint& site, LiveState& live);

/// A new generation as of the past's standpoint, from its last sound closing state and the events since.
/// Of the time before `forgotten` it knows only who was still inside.
std::shared_ptr<LiveState> recount(const Stores& stores, Past& past, Instant forgotten = kDawn);

/// The same with no known people, at a fraction of the cost.
std::shared_ptr<LiveState> recount_sensors(const Stores& stores, Past& past);

/// From the site's checkpoint and the journal's tail, or without a usable checkpoint by a recount. While
/// other nodes write, it may be at a later position.
std::shared_ptr<LiveState> load_live(const Stores& stores, const Standpoint& site);

}  // namespace headcount
