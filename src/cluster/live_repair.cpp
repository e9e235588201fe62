#include "cluster/live_repair.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "cluster/redis_store.hpp"
#include "cluster/repair_rules.hpp"
#include "formats/ids.hpp"
#include "ingest/rebuild.hpp"
#include "sites/alerting.hpp"
#include "sites/peers.hpp"
#include "sites/recount.hpp"
#include "sites/redis_needs.hpp"

namespace headcount {
namespace {

/// Finding out that Redis answers but takes no writes may have held up a site's writer, so all sites wait.
constexpr std::chrono::seconds kPauseAfterRefusal{2};
/// An alert ends when its site has been well for this long, so that one outage is one alert.
constexpr std::chrono::seconds kWellFor{2};

}  // namespace

void LiveRepair::note_behind(SiteKey site) {
  const MutexLock lock(mutex_);
  last_behind_[site] = Steady::now();
}

void LiveRepair::repair_all() {
  // All sites are probed at once and from here, so that a Redis that is down costs one wait and no writer's.
  std::vector<std::pair<std::shared_ptr<Site>, std::future<void>>> probes;
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    const Site::SharedState state = site->state();
    if (!state->behind) {
      repairs_.erase(site->key());
      continue;
    }
    note_behind(site->key());
    if (!repairs_[site->key()].backoff.may_try()) continue;
    // Now, since another node may repair it and not know that it was rolled back.
    if (state->fault && state->fault->kind == Fault::Kind::rolled_back)
      raise_alert(stores_, state->head, *state->fault);
    probes.emplace_back(site, redis::state_of(*state).refresh(false));
  }
  for (auto& [site, probe] : probes) {
    RepairState& progress = repairs_[site->key()];
    std::optional<Fault> fault;
    try {
      probe.get();
    } catch (const StoreError& error) {
      fault = Fault::of(error);
    }
    const ProbeVerdict verdict =
        judge_probe(fault ? std::optional(fault->kind) : std::nullopt, progress.unreachable);
    progress.unreachable = !verdict.repair;
    if (verdict.alert) raise_alert(stores_, site->state()->head, *fault);
    if (!verdict.repair) site->change([&](Site::State& state) { state.fault = fault; });
    if (!verdict.repair || !repair(*site)) progress.backoff.fail();
    note_behind(site->key());
  }
}

std::optional<Fault> LiveRepair::examine(Site& site) {
  return writer_.run(site, [&](SiteWriter& locked) {
    stores_.live.catch_up(stores_, site, locked.head(), true);
    const Site::SharedState state = site.state();
    // This ends the stays that ran out meanwhile.
    if (!state->behind) locked.settle();
    return state->fault;
  });
}

bool LiveRepair::repair(Site& site) try {
  if (Steady::now() - writes_refused_at_ < kPauseAfterRefusal) return false;
  std::optional<Fault> fault = examine(site);
  if (!fault) return true;
  if (fault->kind == Fault::Kind::unreachable) {
    raise_alert(stores_, site.state()->head, *fault);
    writes_refused_at_ = Steady::now();
    return false;
  }
  const std::shared_ptr<void> claim = stores_.peers->claim(fmt::format("repair:{}", site.key()));
  if (!claim) return false;
  // The node that had the claim may just have finished.
  fault = examine(site);
  if (!fault) return true;

  const Site::SharedState state = site.state();
  // A site that nothing was sent to has nothing to lose, and may be one that its maker is still setting up.
  if (state->head.events > 0) raise_alert(stores_, state->head, *fault);
  const Steady::time_point began = Steady::now();
  if (fault->kind == Fault::Kind::lost ||
      stores_.journal.changes(state->head, state->live->position()).recount_from) {
    rebuild_state(site);
  } else {
    catch_up(stores_.journal, state->head, *state->live);
  }
  if (!examine(site) && state->head.events > 0) {
    log::info(fmt::format("site={} live state is repaired version={} seconds={:.3f}", in_quotes(site.id()),
                          site.state()->head.position,
                          std::chrono::duration<double>(Steady::now() - began).count()));
  }
  return true;
} catch (const RedisUnfit& error) {
  raise_alert(stores_, site.state()->head, Fault::of(error));
  writes_refused_at_ = Steady::now();
  return false;
} catch (const std::runtime_error& error) {
  if (!site.state()->deleted && !writer_.failing())
    log::warn(fmt::format("site={} repairing live state failed: {}", in_quotes(site.id()), error.what()));
  return false;
}

void LiveRepair::rebuild_state(Site& site) {
  const auto install = [&](SiteWriter& /*locked*/, const SiteHead& head,
                           const std::shared_ptr<MemoryState>& fresh) {
    const std::shared_ptr<LiveState> live = site.state()->live;
    ZoneActivity activity = fresh->activity();
    for (const auto& [zone_id, time] : live->activity()) {
      Instant& latest = activity.try_emplace(zone_id, time).first->second;
      latest = std::max(latest, time);
    }
    fresh->set_activity(activity);
    live->replace(head, fresh);
    if (head.events > 0) metrics::count(metrics::Rebuild::repair);
    stores_.live.catch_up(stores_, site, head, true);
    return true;
  };
  rebuild(writer_, site, Recount{.from = Recount::From::checkpoint}, install);
}

void LiveRepair::resolve_alerts() {
  if (!stores_.leads() || writer_.failing()) return;
  std::set<SiteKey> troubled;
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    if (site->state()->behind) note_behind(site->key());
  }
  MutexLock lock(mutex_);
  std::erase_if(last_behind_, [](const auto& entry) { return Steady::now() - entry.second > kWellFor; });
  for (const auto& [site, time] : last_behind_) troubled.insert(site);
  lock.unlock();
  for (const Alert& alert : stores_.alerts.open()) {
    if (!is_about_a_fault(alert) || troubled.contains(alert.site)) continue;
    if (std::chrono::abs(stores_.now() - alert.raised) > kWellFor) resolve_alert(stores_, alert);
  }
}

}  // namespace headcount
