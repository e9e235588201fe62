#pragma once

// How a site and its live state keep up with a journal that other nodes also write to.

#include <span>

#include "sites/heads.hpp"
#include "sites/site.hpp"

namespace headcount {

/// Adds a site of the journal's to `sites`, unless another thread just has. Live state in memory is loaded
/// first; a shared one is left to be fetched.
std::shared_ptr<Site> open_site(const Stores& stores, Sites& sites, const Standpoint& head);

// The next four are for the writer's thread, in its turn at the site. Whatever becomes of live state, the
// site moves on to `head`, and none of them throws.

/// After a record of this node's. `fresh`, if given, is a new generation at the position before it.
void follow_record(const Stores& stores, Site& site, const Standpoint& head, std::span<const Event> events,
                   std::shared_ptr<LiveState> fresh);

/// Brings live state up to `head` if that is little work, and otherwise leaves the site with a fault. Unless
/// it is to `examine` it, it trusts a copy that is at the head, and does not try a server that is
/// unreachable.
void follow_head(const Stores& stores, Site& site, const Standpoint& head, bool examine);

/// For when the journal has gone back to `head`, as after a restore from a backup.
void rewind(const Stores& stores, Site& site, const Standpoint& head);

/// Ends the stays that are over, for when a record of that cannot be written.
void expire_unrecorded(const Stores& stores, Site& site, Instant clock);

/// Runs `work` on a shared live state. If it throws, that becomes the site's fault and the result is false.
bool try_live(Site& site, const std::function<void()>& work);

}  // namespace headcount
