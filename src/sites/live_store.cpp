#include "sites/live_store.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "sites/recount.hpp"

namespace headcount {

void MemoryStore::catch_up(const Stores& stores, Site& site, const SiteHead& head, bool /*examine*/) {
  std::shared_ptr<LiveState> live = site.state()->live;
  try {
    if (live->position() == 0 || stores.journal.changes(head, live->position()).recount_from) {
      live = load_live(stores, head);
      metrics::count(metrics::Rebuild::repair);
    } else if (live->position() < head.position) {
      headcount::catch_up(stores.journal, head, *live);
    }
  } catch (const std::runtime_error& error) {
    return move_site_on(stores, site, head, Fault::of(error));
  }
  site.change([&](Site::State& state) {
    state.move_on_to(head);
    state.live = live;
    state.fault.reset();
  });
}

std::shared_ptr<Site> open_site(const Stores& stores, Sites& sites, const SiteHead& head) {
  if (stores.peers) return sites.add(std::make_shared<Site>(Site::State{head, stores.live.blank(head)}));
  if (head.events > 0) metrics::count(metrics::Rebuild::start);
  return sites.add(std::make_shared<Site>(Site::State{head, load_live(stores, head)}));
}

void move_site_on(const Stores& stores, Site& site, const SiteHead& head, const std::optional<Fault>& fault) {
  // With Redis, the repair job raises an alert.
  if (fault && !stores.peers && !site.state()->fault)
    log::error(
        fmt::format("site={} live state is behind the journal: {}", in_quotes(site.id()), fault->cause));
  site.change([&](Site::State& state) {
    state.move_on_to(head);
    state.fault = fault;
  });
}

void rewind(const Stores& stores, Site& site, const SiteHead& head) {
  const Fault fault{
      Fault::Kind::journal_rolled_back,
      fmt::format("it was at version {}, and is at {}", site.state()->head.position, head.position)};
  // First, so that whoever sees the alert is no longer shown the lost events as current.
  const std::shared_ptr<LiveState> blank = stores.live.blank(head);
  site.change([&](Site::State& state) { state = {head, blank}; });
  raise_alert(stores, head, fault);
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
