#include "sites/following.hpp"

#include <fmt/core.h>

#include "formats/ids.hpp"
#include "log/log.hpp"
#include "metrics/metrics.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

/// The most records that the writer makes up for itself. More are left to the mender.
constexpr Position kShortGap = 256;

/// Live state in memory only falls behind when the journal cannot be read, or a commit's outcome was unknown.
void follow_in_memory(const Stores& stores, Site& site, const Standpoint& head,
                      std::shared_ptr<LiveState> live, const std::function<bool(LiveState&)>& at_once) {
  try {
    if (head.rulebook != site.state()->head.rulebook) live->use(head);
    if (!at_once(*live)) {
      if (stores.journal.changes(head, live->position()).recount_from || live->position() == 0) {
        live = load_live(stores, head);
        metrics::count(metrics::Rebuild::repair);
      } else {
        catch_up(stores.journal, head, *live);
      }
    }
  } catch (const std::runtime_error& error) {
    if (!site.state()->behind)
      log::error(
          fmt::format("site={} live state is behind the journal: {}", in_quotes(site.id()), error.what()));
  }
  site.change([&](Site::State& state) {
    state.head = head;
    state.live = live;
  });
}

/// What is still wrong once the little that can be done is done.
std::optional<Fault> mend_lightly(const Stores& stores, const Standpoint& head, const Site::State& state,
                                  bool thorough) {
  LiveState& live = *state.live;
  std::optional<Fault> gap;
  if (state.fault && state.fault->kind == Fault::Kind::rolled_back) gap = state.fault;
  try {
    try {
      live.refresh(thorough).get();
    } catch (const LiveStateRolledBack& error) {
      gap = Fault::of(error);
    }
    // Even if another node has repaired it, which may not have known.
    if (gap) raise_alert(stores, head, *gap);
    // Another thread's refresh may have made this one's count for nothing.
    if (live.position() < head.position) live.refresh(false).get();
    const auto strayed = [] {
      return Fault{Fault::Kind::lost, "it holds other records than the journal, which may be from a backup"};
    };
    if (live.strays_from(head)) return strayed();
    if (live.position() == head.position) return std::nullopt;
    if (live.position() > head.position) {
      // Or this node has hung, and lost its turn.
      const std::optional<Standpoint> now = stores.journal.site(head.key);
      if (!now || now->position > head.position) return std::nullopt;
      return Fault{Fault::Kind::lost, "Redis is ahead of the journal, which may be from a backup"};
    }
    if (!gap) {
      gap = {Fault::Kind::behind,
             fmt::format("it was at version {}, and the journal at {}", live.position(), head.position)};
    }
    if (head.position - live.position() > kShortGap ||
        stores.journal.changes(head, live.position()).recount_from)
      return gap;
    raise_alert(stores, head, *gap);
    catch_up(stores.journal, head, live);
    if (live.strays_from(head)) return strayed();
    return live.position() >= head.position ? std::nullopt : gap;
  } catch (const std::runtime_error& error) {
    return Fault::of(error);
  }
}

void settle_on(Site& site, const Standpoint& head, const std::optional<Fault>& fault) {
  site.change([&](Site::State& state) {
    state.move_on_to(head);
    state.fault = fault;
  });
}

}  // namespace

std::shared_ptr<Site> open_site(const Stores& stores, Sites& sites, const Standpoint& head) {
  if (!stores.live.shared() && head.events > 0) metrics::count(metrics::Rebuild::start);
  return sites.add(std::make_shared<Site>(
      Site::State{head, stores.live.shared() ? stores.live.open(head) : load_live(stores, head)}));
}

void follow_record(const Stores& stores, Site& site, const Standpoint& head, std::span<const Event> events,
                   std::shared_ptr<LiveState> fresh) {
  const Site::SharedState state = site.state();
  const auto apply = [&](LiveState& live) {
    return live.apply({head.position - 1, head.position, head.clock}, events,
                      backlog_of(stores.journal, head));
  };
  if (!stores.live.shared()) return follow_in_memory(stores, site, head, fresh ? fresh : state->live, apply);

  LiveState& live = *state->live;
  std::optional<Fault> fault = fresh ? std::nullopt : state->fault;
  try {
    live.use(head);
    if (fresh) {
      // In memory first, so that other nodes never find the new generation short of its record.
      fresh->use(head);
      apply(*fresh);
      live.replace(head, std::move(fresh));
    } else if (!fault && (!apply(live) || live.strays_from(head))) {
      fault = mend_lightly(stores, head, *state, false);
    }
  } catch (const std::runtime_error& error) {
    fault = Fault::of(error);
  }
  settle_on(site, head, fault);
}

void follow_head(const Stores& stores, Site& site, const Standpoint& head, bool examine) {
  const Site::SharedState state = site.state();
  const bool there = state->live->position() == head.position && !state->live->strays_from(head);
  if (there && !examine && !state->behind && state->head.position == head.position) return;
  if (!stores.live.shared())
    return follow_in_memory(stores, site, head, state->live, [&](LiveState&) { return there; });
  state->live->use(head);
  const bool look = examine || (state->fault ? !state->unreachable() : !there);
  settle_on(site, head, look ? mend_lightly(stores, head, *state, examine || state->fault) : state->fault);
}

void rewind(const Stores& stores, Site& site, const Standpoint& head) {
  raise_alert(stores, head,
              {Fault::Kind::journal_rolled_back, fmt::format("it was at version {}, and is at {}",
                                                             site.state()->head.position, head.position)});
  const std::shared_ptr<LiveState> blank = stores.live.open(head);
  site.change([&](Site::State& state) { state = {head, blank}; });
}

void expire_unrecorded(const Stores& stores, Site& site, Instant clock) {
  const std::shared_ptr<LiveState> live = site.state()->live;
  const auto expire = [&] { live->apply({live->position(), live->position(), clock}, {}, nullptr); };
  stores.live.shared() ? static_cast<void>(try_live(site, expire)) : expire();
  site.change([](Site::State&) {});
}

bool try_live(Site& site, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const StoreError& error) {
    site.change([&](Site::State& state) { state.fault = Fault::of(error); });
    return false;
  }
}

}  // namespace headcount
