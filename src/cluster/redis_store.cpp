#include "cluster/redis_store.hpp"

#include <fmt/format.h>

#include "cluster/repair_rules.hpp"
#include "sites/recount.hpp"
#include "sites/redis_needs.hpp"

namespace headcount::redis {
namespace {

/// Refreshes the state, and applies the records that it lacks if they are few. Returns what is still wrong.
std::optional<Fault> close_short_gap(const Stores& stores, const SiteHead& head, const Site::State& state,
                                     bool thorough) {
  RedisState& live = state_of(state);
  const auto standing = [&] {
    return sync_status_of(live.position(), live.diverges_from(head), head.position);
  };
  std::optional<Fault> gap;
  if (state.fault && state.fault->kind == Fault::Kind::rolled_back) gap = state.fault;
  try {
    live.refresh(thorough).get();
  } catch (const LiveStateRolledBack& error) {
    gap = Fault::of(error);
  }
  // Even if another node has repaired it, which may not have known.
  if (gap) raise_alert(stores, head, *gap);
  // Another thread's refresh may have made this one's count for nothing.
  if (live.position() < head.position) live.refresh(false).get();
  if (!gap && live.position() < head.position)
    gap = {Fault::Kind::behind,
           fmt::format("it was at version {}, and the journal at {}", live.position(), head.position)};
  if (standing() == SyncStatus::short_gap && !stores.journal.changes(head, live.position()).recount_from) {
    raise_alert(stores, head, gap.value_or(Fault{Fault::Kind::behind}));
    headcount::catch_up(stores.journal, head, live);
  }
  switch (standing()) {
    case SyncStatus::current:
      return std::nullopt;
    case SyncStatus::diverged:
      return Fault{Fault::Kind::lost, "it holds other records than the journal, which may be from a backup"};
    case SyncStatus::ahead:
      // This node may have hung, and lost its lock.
      if (const auto now = stores.journal.site(head.key); !now || now->position > head.position)
        return std::nullopt;
      return Fault{Fault::Kind::lost, "Redis is ahead of the journal, which may be from a backup"};
    default:
      return gap;
  }
}

}  // namespace

void RedisStore::catch_up(const Stores& stores, Site& site, const SiteHead& head, bool examine) {
  const Site::SharedState state = site.state();
  LiveState& live = *state->live;
  const bool there = live.position() == head.position && !live.diverges_from(head);
  live.use(head);
  std::optional<Fault> fault = state->fault;
  try {
    if (examine || (fault ? !state->unreachable() : !there))
      fault = close_short_gap(stores, head, *state, examine || fault);
  } catch (const std::runtime_error& error) {
    fault = Fault::of(error);
  }
  move_site_on(stores, site, head, fault);
}

void RedisStore::remove(SiteKey site) {
  try {
    LiveKeys(client_, site).remove();
  } catch (const redkit::Error& error) {
    throw_explained(error, client_);
  }
}

}  // namespace headcount::redis
