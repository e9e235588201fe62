#include "upkeep/mender.hpp"

#include <fmt/core.h>

#include "formats/ids.hpp"
#include "log/log.hpp"
#include "metrics/metrics.hpp"
#include "sites/alerting.hpp"
#include "sites/following.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr auto kMenderPoll = 25ms;
constexpr auto kRestAfterFailedRepair = 500ms;
constexpr auto kRestAfterRefusal = 2s;
/// An alert ends when its site has been well for this long, so that one outage is one alert.
constexpr auto kConvalescence = 2s;

/// Unless a record in between voids it.
bool catch_up_if_possible(Journal& journal, const Standpoint& head, LiveState& live) {
  if (journal.changes(head, live.position()).recount_from) return false;
  catch_up(journal, head, live);
  return true;
}

}  // namespace

Mender::Mender(const Stores& stores, Sites& sites, Writer& writer)
    : stores_(stores), sites_(sites), writer_(writer) {
  mend_all();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (rest(stop, kMenderPoll)) {
      mend_all();
      resolve_alerts();
    }
  });
}

void Mender::mend_all() {
  // All at once and from here, so that a Redis that is down costs one wait, and none of it the writer's.
  std::vector<std::pair<std::shared_ptr<Site>, std::future<void>>> probes;
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    const Site::SharedState state = site->state();
    if (!state->behind) continue;
    Trouble& trouble = troubles_[site->key()];
    trouble.seen_at = Steady::now();
    if (trouble.seen_at < trouble.rest_until) continue;
    // Now, since another node may repair it and not know that it was rolled back.
    if (state->fault && state->fault->kind == Fault::Kind::rolled_back)
      raise_alert(stores_, state->head, *state->fault);
    probes.emplace_back(site, state->live->refresh(false));
  }

  for (auto& [site, probe] : probes) {
    Trouble& trouble = troubles_[site->key()];
    std::optional<Fault> fault;
    try {
      probe.get();
    } catch (const StoreError& error) {
      fault = Fault::of(error);
    }
    const bool unreachable = fault && fault->kind == Fault::Kind::unreachable;
    if (unreachable ? !trouble.told_unreachable : fault && fault->kind == Fault::Kind::rolled_back)
      raise_alert(stores_, site->state()->head, *fault);
    trouble.told_unreachable = unreachable;
    try {
      unreachable ? site->change([&](Site::State& state) { state.fault = fault; }) : mend(*site);
    } catch (const std::runtime_error& error) {
      trouble.rest_until = Steady::now() + kRestAfterFailedRepair;
      if (!site->state()->deleted && !writer_.failing())
        log::warn(
            fmt::format("site={} repairing live state failed: {}", in_quotes(site->id()), error.what()));
    }
    if (unreachable) trouble.rest_until = Steady::now() + kRestAfterFailedRepair;
    trouble.seen_at = Steady::now();
  }
}

std::optional<Fault> Mender::examine(Site& site) {
  return writer_.run([&](Committer& committer) {
    follow_head(stores_, site, committer.enter(site), true);
    const Site::SharedState state = site.state();
    // What ran out meanwhile.
    if (!state->behind) committer.settle(site);
    return state->fault;
  });
}

void Mender::mend(Site& site) {
  if (Steady::now() - writes_refused_at_ < kRestAfterRefusal) return;
  std::optional<Fault> fault = examine(site);
  if (!fault) return;
  if (fault->kind == Fault::Kind::unreachable) {
    // It answers, but takes no writes. Finding that out may have held up the writer, so all sites wait.
    raise_alert(stores_, site.state()->head, *fault);
    writes_refused_at_ = Steady::now();
    return;
  }
  const std::shared_ptr<void> claim = stores_.peers->claim(fmt::format("mend:{}", site.key()));
  if (!claim) {
    troubles_[site.key()].rest_until = Steady::now() + 100ms;
    return;
  }
  // The node that had the claim may just have finished.
  fault = examine(site);
  if (!fault) return;

  const Site::SharedState state = site.state();
  // A site that nothing was sent to has nothing to lose, and may be one that its maker is still setting up.
  if (state->head.events > 0) raise_alert(stores_, state->head, *fault);
  const Steady::time_point began = Steady::now();
  if (fault->kind == Fault::Kind::lost || !catch_up_if_possible(stores_.journal, state->head, *state->live))
    rebuild(site);
  if (!examine(site) && state->head.events > 0) {
    log::info(fmt::format("site={} live state is repaired version={} seconds={:.3f}", in_quotes(site.id()),
                          site.state()->head.position,
                          std::chrono::duration<double>(Steady::now() - began).count()));
  }
}

void Mender::rebuild(Site& site) {
  const std::shared_ptr<LiveState> fresh = load_live(stores_, site.standpoint(stores_.now()));
  // First here, so that the writer has little left to do.
  if (!catch_up_if_possible(stores_.journal, site.state()->head, *fresh)) return;
  writer_.run([&](Committer& committer) {
    const Standpoint head = committer.enter(site);
    if (!catch_up_if_possible(stores_.journal, head, *fresh) || fresh->position() != head.position) return;
    const std::shared_ptr<LiveState> live = site.state()->live;
    ZoneActivity activity = fresh->activity();
    for (const auto& [zone_id, time] : live->activity()) {
      Instant& latest = activity.try_emplace(zone_id, time).first->second;
      latest = std::max(latest, time);
    }
    fresh->set_activity(activity);
    live->replace(head, fresh);
    if (head.events > 0) metrics::count(metrics::Rebuild::repair);
    follow_head(stores_, site, head, true);
  });
}

void Mender::resolve_alerts() {
  const Steady::time_point now = Steady::now();
  std::erase_if(troubles_, [&](const auto& entry) { return now - entry.second.seen_at > kConvalescence; });
  if (now - resolved_at_ < 1s || !stores_.leads() || writer_.failing()) return;
  resolved_at_ = now;
  try {
    for (const Alert& alert : stores_.alerts.open()) {
      if (!is_about_a_fault(alert) || troubles_.contains(alert.site)) continue;
      if (std::chrono::abs(stores_.now() - alert.raised) > kConvalescence) resolve_alert(stores_, alert);
    }
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch)
    // The lookout tells of a database that is down.
  }
}

}  // namespace headcount
