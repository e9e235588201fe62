#include "jobs/reconcile.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <set>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "ingest/rebuild.hpp"
#include "sites/alerting.hpp"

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

/// Gives everyone inside. Equal stays are equal bytes.
void each_stay(LiveState& state,
               const std::function<void(std::string_view id, std::string_view stays)>& visit) {
  state.each_person({}, [&](std::string_view id, std::span<const Move> moves, const Zones& zones) {
    if (const std::string stays = pack_stays(moves, zones); !stays.empty()) visit(id, stays);
  });
}

/// The same for the same people and stays, in any order.
Fingerprint digest_of_people(LiveState& state) {
  Fingerprint sum;
  each_stay(state, [&](std::string_view id, std::string_view stays) {
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(stays.data(), stays.size(), XXH3_64bits(id.data(), id.size()));
    sum = {sum.first + hash.low64, sum.second + hash.high64};
  });
  return sum;
}

void compare_people(LiveState& live, LiveState& recount, Reconciliation& run) {
  // The site's events wait, and the states nearly always agree, which takes no copy of everyone to find out.
  if (digest_of_people(live) == digest_of_people(recount)) return;
  std::set<std::string> people;
  const auto differs = [&](std::string_view id) {
    ++run.difference;
    people.emplace(id);
    if (people.size() > kMostPeopleListed) people.erase(std::prev(people.end()));
  };
  absl::flat_hash_map<std::string, std::string> unmatched;
  each_stay(live, [&](std::string_view id, std::string_view stays) { unmatched.emplace(id, stays); });
  each_stay(recount, [&](std::string_view id, std::string_view stays) {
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

Reconciliation reconcile(Writer& writer, Site& site, ReconcileOptions options) {
  const Stores& stores = writer.stores();
  Reconciliation run{.time = stores.now(), .scheduled = options.scheduled};
  std::int64_t inside = 0;
  const Recount recount{.distrust_from = options.full ? kMinTime : kNever};
  rebuild(writer, site, recount,
          [&](SiteWriter& locked, const SiteHead& head, const std::shared_ptr<MemoryState>& fresh) {
            LiveState& live = *site.state()->live;
            // Sensor events that one of the two has yet to take in are no fault of live state's.
            if (fresh->sensors_stale_from()) {
              fresh->set_sensors(live.sensors());
            } else if (live.sensors_stale_from()) {
              live.set_sensors(fresh->sensors());
            }
            run.version = head.position;
            compare(live, *fresh, head.clock, run);
            inside = fresh->count("");
            SiteWriter::SideEffects effects;
            // A state in Redis that is right stays, which spares Redis a second copy.
            if (!stores.peers || run.difference > 0) effects.fresh = fresh;
            // A repair also voids the checkpoints of the faulty state, which a crash would bring back.
            if (run.difference > 0) effects.recount_from = head.clock;
            locked.commit(Tick{}, std::move(effects));
            return true;
          });
  metrics::count(metrics::Rebuild::reconciliation);
  if (options.full) drop_history(stores.history, site.key(), kMinTime);
  run.took = std::max(stores.now() - run.time, Duration::zero());
  run.id = stores.reconciliations.add(site.key(), run);
  (run.difference == 0 ? log::info : log::warn)(fmt::format(
      "site={} reconciled difference={} version={}", in_quotes(site.id()), run.difference, run.version));
  const SiteHead head = site.state()->head;
  report_check(
      stores, head,
      {.kind = "reconciliation_differs",
       .message = fmt::format("A recount found live state off by {}, with {} inside, and repaired it",
                              run.difference, inside)},
      head.rulebook->settings().alerts.too_far_off(run.difference, inside));
  return run;
}

void refresh_sensors(Writer& writer, Site& site) {
  rebuild(writer, site, Recount{.from = Recount::From::sensors},
          [&](SiteWriter& locked, const SiteHead&, const std::shared_ptr<MemoryState>& fresh) {
            site.state()->live->set_sensors(fresh->sensors());
            locked.commit(Tick{});
            return true;
          });
}

}  // namespace headcount
