#pragma once

// Bringing what a node knows of a site up to date with the journal.

#include "sites/stores.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Adds the rulebook to a head from Journal::heads. It reuses the rulebook of `known` if that is current.
/// Otherwise it reads the site, and may return a later head. Returns nothing if the site has been deleted.
/// Throws StoreError.
std::optional<SiteHead> with_rulebook(Journal& journal, SiteHead head, const SiteHead& known);

/// Returns `known` if it has reached `position`, and otherwise the site's newest head, with a clock no
/// earlier than that of `known`. This is needed when another node has stored the history of records that this
/// node has not seen yet. Throws StoreError.
SiteHead no_earlier_than(Journal& journal, SiteHead known, Position position);

/// The site's newest head. Throws StoreError.
SiteHead newest_head(Journal& journal, const SiteHead& known);

/// Whether the journal has gone back to before `position`, as after a restore that this node has yet to
/// notice. What a job stored for that position would be taken for true once new records reach it.
bool journal_lacks(const Stores& stores, const SiteHead& known, Position position);

}  // namespace headcount
