#include "upkeep/reconcile.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <set>

#include "formats/ids.hpp"
#include "log/log.hpp"
#include "metrics/metrics.hpp"
#include "sites/alerting.hpp"
#include "sites/recount.hpp"
#include "upkeep/rebuild.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostPeopleListed = 100;

std::map<std::string, std::int64_t> counts_of(const LiveState& state, Instant now) {
  const Occupancy occupancy = state.occupancy("", now);
  std::map<std::string, std::int64_t> counts{{"", occupancy.count}};
  for (const ZoneCount& zone : occupancy.zones) counts[zone.zone_id] = zone.count;
  return counts;
}

std::vector<Reconciliation::Zone> differences(std::map<std::string, std::int64_t> live,
                                              std::map<std::string, std::int64_t> recount) {
  for (const auto& [zone_id, count] : recount) live.try_emplace(zone_id);
  std::vector<Reconciliation::Zone> zones;
  for (const auto& [zone_id, count] : live) {
    if (count != recount[zone_id]) zones.push_back({zone_id, count, recount[zone_id]});
  }
  return zones;
}

/// The same for the same people and stays, in any order.
Fingerprint digest_of_people(LiveState& state) {
  Fingerprint sum;
  state.each_person([&](std::string_view id, std::string_view stays) {
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(stays.data(), stays.size(), XXH3_64bits(id.data(), id.size()));
    sum = {sum.first + hash.low64, sum.second + hash.high64};
  });
  return sum;
}

void compare_people(LiveState& live, LiveState& recount, Reconciliation& run) {
  // The writer waits, and they nearly always agree, which takes no copy of everyone to find out.
  if (digest_of_people(live) == digest_of_people(recount)) return;
  std::set<std::string> people;
  const auto differs = [&](std::string_view id) {
    ++run.difference;
    people.emplace(id);
    if (people.size() > kMostPeopleListed) people.erase(std::prev(people.end()));
  };
  absl::flat_hash_map<std::string, std::string> unmatched;
  live.each_person([&](std::string_view id, std::string_view stays) { unmatched.emplace(id, stays); });
  recount.each_person([&](std::string_view id, std::string_view stays) {
    const auto in_live = unmatched.extract(std::string(id));
    if (!in_live || in_live.mapped() != stays) differs(id);
  });
  for (const auto& [id, stays] : unmatched) differs(id);
  run.people.assign(people.begin(), people.end());
}

}  // namespace

void compare(LiveState& live, LiveState& recount, Instant now, Reconciliation& run) {
  compare_people(live, recount, run);
  for (const auto& sensor : differences(live.sensor_counts(), recount.sensor_counts()))
    run.difference += std::abs(sensor.live - sensor.recount);
  run.zones = differences(counts_of(live, now), counts_of(recount, now));
  for (const auto& zone : run.zones)
    run.difference = std::max(run.difference, std::abs(zone.live - zone.recount));
}

Reconciliation reconcile(const Stores& stores, Writer& writer, Site& site, ReconcileOptions options) {
  Reconciliation run{.time = stores.now(), .scheduled = options.scheduled};
  std::int64_t inside = 0;
  const auto build = [&](Past& past) {
    if (options.full) past.distrust_from(kDawn);
    return recount(stores, past);
  };
  rebuild(stores, writer, site, build, [&](Committer& committer, const Standpoint& head, const auto& fresh) {
    LiveState& live = *site.state()->live;
    // Sensor events that one of the two has yet to take in are no fault of live state's.
    if (fresh->sensors_stale_from()) {
      fresh->set_sensors(live.sensors());
    } else if (live.sensors_stale_from()) {
      live.set_sensors(fresh->sensors());
    }
    run.version = head.position;
    compare(live, *fresh, head.clock, run);
    fresh->set_activity(live.activity());
    // A repair also voids the checkpoints of the faulty state, which a crash would bring back.
    // A shared state that is right stays, which spares its server a second copy.
    Committer::Consequences consequences;
    if (!stores.live.shared() || run.difference > 0) consequences.live = [&] { return fresh; };
    if (run.difference > 0) consequences.recount_from = head.clock;
    inside = fresh->count("");
    committer.commit(site, Tick{}, std::move(consequences));
  });
  metrics::count(metrics::Rebuild::reconciliation);
  if (options.full) drop_history(stores.history, site.key(), kDawn);
  run.took = std::max(stores.now() - run.time, Duration::zero());
  run.id = stores.logbook.add_reconciliation(site.key(), run);
  (run.difference == 0 ? log::info : log::warn)(fmt::format(
      "site={} reconciled difference={} version={}", in_quotes(site.id()), run.difference, run.version));
  const Standpoint head = site.state()->head;
  report_check(
      stores, head,
      {.kind = "reconciliation_differs",
       .message = fmt::format("A recount found live state off by {}, with {} inside, and repaired it",
                              run.difference, inside)},
      head.rulebook->settings().alerts.too_far_off(run.difference, inside));
  return run;
}

void refresh_sensors(const Stores& stores, Writer& writer, Site& site) {
  rebuild(
      stores, writer, site, [&](Past& past) { return recount_sensors(stores, past); },
      [&](Committer& committer, const Standpoint&, const auto& fresh) {
        site.state()->live->set_sensors(fresh->sensors());
        committer.commit(site, Tick{});
      });
}

}  // namespace headcount
