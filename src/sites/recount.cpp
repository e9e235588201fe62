#include "sites/recount.hpp"

#include <fmt/format.h>

#include "base/allocator.hpp"
#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/heads.hpp"

namespace headcount {
namespace {

constexpr std::size_t kBatchEvents = 2048;

/// Replays up to `opening`, and merges the events from there on the way that live ones are.
std::shared_ptr<MemoryState> recount_from(const Stores& stores, HistoryReader& past, Instant opening,
                                          Among among) {
  const SiteHead& site = past.site();
  // Through a snapshot, so that a large site's replay and its new state are not in memory together.
  const auto snapshot = [&] {
    const std::unique_ptr<Replay> replay = past.replay_until(opening);
    replay->finish();
    return replay->snapshot();
  };
  Snapshot opened = snapshot();
  if (constexpr std::int64_t kLargeSite = 300'000; opened.occupied > kLargeSite) release_freed_memory();
  auto live = create_in_memory(site, std::exchange(opened, {}));
  std::vector<Event> batch;
  const auto fill = [&] {
    live->apply({site.position, site.position, site.clock}, batch, backlog_of(stores.journal, site));
    batch.clear();
  };
  stores.journal.scan(site, {{opening, kNever}, among}, [&](const Event& event) {
    batch.push_back(event);
    if (batch.size() == kBatchEvents) fill();
    return true;
  });
  fill();
  return live;
}

std::shared_ptr<MemoryState> restore(const Stores& stores, const SiteHead& site) {
  const std::string checkpoint = stores.checkpoints.load(site.key);
  if (checkpoint.empty()) return nullptr;
  try {
    std::shared_ptr<MemoryState> live = restore_in_memory(site, checkpoint);
    const bool usable =
        live->position() <= site.position && !stores.journal.changes(site, live->position()).recount_from;
    return usable ? live : nullptr;
  } catch (const DamagedData& error) {
    log::warn(fmt::format("site={} recounting, since its checkpoint is unusable: {}", in_quotes(site.id),
                          error.what()));
    return nullptr;
  }
}

}  // namespace

Backlog backlog_of(Journal& journal, const SiteHead& site) {
  return [&](Window window, const std::string& person_id, const std::function<void(const Event&)>& visit) {
    const auto pass_on = [&](const Event& event) {
      visit(event);
      return true;
    };
    // A card does not spell out its holder, nor a roll call those whom it leaves out.
    const Member* member = site.rulebook->roster().record_of(person_id);
    if (person_id.empty() || (member && !member->cards.empty()))
      return journal.scan(site, {window, Among::people}, pass_on);
    journal.scan(site, {window, Among::people, person_id}, pass_on);
    journal.scan(site, {window, Among::corrections},
                 [&](const Event& event) { return event.from_sensor() || pass_on(event); });
  };
}

void catch_up(Journal& journal, const SiteHead& site, LiveState& live) {
  const Backlog backlog = backlog_of(journal, site);
  // Not live.position() each time: if another node is at the same work, the rest must be refused.
  Position reached = live.position();
  if (reached > site.position) return;
  live.use(site);
  bool refused = false;
  std::vector<Event> batch;
  const auto apply_until = [&](Position position) {
    refused =
        refused || !live.apply({std::exchange(reached, position), position, site.clock}, batch, backlog);
    batch.clear();
  };
  journal.read_tail(site, reached, [&](Position position, std::span<const Event> events) {
    if (!refused) batch.insert(batch.end(), events.begin(), events.end());
    if (batch.size() >= kBatchEvents) apply_until(position);
  });
  apply_until(site.position);
}

std::shared_ptr<MemoryState> recount(const Stores& stores, HistoryReader& past, Instant forgotten) {
  const Rulebook& rulebook = past.rulebook();
  const Instant horizon = std::max({past.site().clock - live_memory(rulebook.settings()),
                                    rulebook.epochs().back().span.from, past.site().kept_from, forgotten});
  return recount_from(stores, past, horizon, Among::all);
}

std::shared_ptr<MemoryState> recount_sensors(const Stores& stores, HistoryReader& past) {
  past.sensors_only();
  return recount_from(stores, past, past.opening_time(past.site().clock - std::chrono::minutes{10}),
                      Among::sensors);
}

std::shared_ptr<MemoryState> load_live(const Stores& stores, const SiteHead& site) {
  if (site.events == 0) return create_in_memory(site, {});
  std::shared_ptr<MemoryState> live = restore(stores, site);
  if (live) catch_up(stores.journal, site, *live);
  while (!live || live->sensors_stale_from()) {
    try {
      HistoryReader past(stores.journal, stores.history, site.key,
                         [&](Position cursor) { return no_earlier_than(stores.journal, site, cursor); });
      if (!live || past.site().position != site.position) return recount(stores, past);
      live->set_sensors(recount_sensors(stores, past)->sensors());
      break;
    } catch (const HistoryDropped& error) {
      log::warn(fmt::format("site={} {}", in_quotes(site.id), error.what()));
    }
  }
  return live;
}

}  // namespace headcount
