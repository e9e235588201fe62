#include "history/rollups.hpp"

#include <algorithm>

#include "history/departures.hpp"
#include "history/revisions.hpp"
#include "history/stats.hpp"
#include "storage/rollup_rows.hpp"

namespace headcount {
namespace {

/// A fleet's devices are not doors, and a row for each would outweigh its journal.
constexpr std::size_t kMostDoors = 5'000;

struct Cut {
  Window window;
  bool idle = false;
};

Instant next_boundary(const Rulebook& rulebook, Step::Unit unit, Instant time) {
  return rulebook.epoch_at(time).calendar.next_boundary({unit}, time, time);
}

/// The next slice to store: the start of the first dirty one, or what follows the last. There is none while
/// that is still too short to be worth it.
std::optional<Cut> next_cut(HistoryReader& past, const SlicePolicy& policy) {
  const Rulebook& rulebook = past.rulebook();
  const std::optional<Slice> dirty = past.history().first_dirty();
  const Instant from = dirty ? dirty->window.from : past.stored_until();
  const Instant limit = dirty ? dirty->window.to : policy.sliceable_until(past.site().clock);
  const std::optional<Slice> before = past.history().last_ending_by(from);
  const std::int64_t occupied = before ? before->occupied : 0;
  if (from >= limit) return std::nullopt;

  if (occupied == 0) {
    Instant busy = limit;
    past.journal().count_minutes(past.site(), {from, limit}, [&](Minute minute, std::int64_t) {
      busy = std::max<Instant>(from, minute);
      return false;
    });
    const Instant idle_until = dirty && busy == limit ? limit : rulebook.period_at(busy).from;
    if (idle_until > from) return Cut{{from, idle_until}, true};
  }

  Instant to = std::min(rulebook.period_at(from).to, next_boundary(rulebook, Step::Unit::day, from));
  std::int64_t events = 0;
  past.journal().count_minutes(past.site(), {from, std::min(to, limit)},
                               [&](Minute minute, std::int64_t more) {
                                 if (minute >= to) return false;
                                 events += more;
                                 const Instant time = std::max<Instant>(from, minute);
                                 if (events >= policy.budget(occupied))
                                   to = std::min(to, next_boundary(rulebook, Step::Unit::hour, time));
                                 if (events >= policy.most(occupied))
                                   to = std::min<Instant>(to, minute + std::chrono::minutes{1});
                                 return true;
                               });
  if (to > limit && !dirty) return std::nullopt;
  return Cut{{from, std::min(to, limit)}};
}

}  // namespace

Rollup::Rollup(Journal& journal, const HistoryStore& store, SiteHead site, SlicePolicy policy)
    : journal_(journal), store_(store), site_(std::move(site)), policy_(policy) {}

bool Rollup::step(ReplayBudget::Lease* lease) {
  HistoryReader past(journal_, store_, site_.key, [&](Position) { return site_; });
  past.charge_to(lease);
  if (past.history().cursor() > site_.position) return false;
  if (past.history().cursor() < site_.position || !revised_slices(past.history(), site_, {}).empty())
    return note_changes(past);
  if (const std::optional<Cut> cut = next_cut(past, policy_))
    return store_slice(past, cut->window, cut->idle);
  return store_archive(past);
}

bool Rollup::note_changes(HistoryReader& past) {
  const Position cursor = past.history().cursor();
  const Changes changes = journal_.changes(site_, cursor);
  std::vector<Instant> dirty_ends;
  if (!changes.minutes.empty()) {
    const Window touched{changes.minutes.front(), changes.minutes.back() + std::chrono::minutes{1}};
    for (const Slice& slice : past.history().slices(touched)) {
      const auto minute = std::ranges::lower_bound(changes.minutes, minute_of(slice.window.from));
      if (minute != changes.minutes.end() && *minute < slice.window.to) dirty_ends.push_back(slice.window.to);
    }
  }
  for (const Slice& slice : revised_slices(past.history(), site_, changes))
    dirty_ends.push_back(slice.window.to);
  return store_.advance(site_.key, cursor, site_.position, dirty_ends, changes.recount_from);
}

bool Rollup::store_slice(HistoryReader& past, Window window, bool idle) {
  past.hindsight() = std::move(hindsight_);
  std::unique_ptr<Replay> owned = past.revised_replay(window.from, window.to);
  hindsight_ = past.hindsight();
  Replay& replay = *owned;
  Slice slice{.window = window};
  std::vector<Tally::Closed> closed;
  std::optional<DepartureRecorder> departures;
  if (idle) {
    replay.run_until(window.to);
  } else {
    const Rulebook& rulebook = past.rulebook();
    const std::vector<Window> hours = rulebook.buckets(window, {Step::Unit::hour}, SIZE_MAX).value();
    std::vector<Instant> stops;
    stops.reserve(hours.size());
    for (const Window& hour : hours) stops.push_back(hour.to);
    const auto on_the_hour = [&](Instant time) {
      return next_boundary(rulebook, Step::Unit::hour, time - kMoment) == time;
    };
    const auto everything = [](const Subject&) { return true; };

    Tally whole(replay, {kMostDoors});
    std::optional<Tally> hourly;
    if (hours.size() > 1) hourly.emplace(replay, Tally::Doors{kMostDoors});
    slice.pieces = {{window, true}};
    closed.resize(1);
    departures.emplace(replay).play(past, stops, [&] {
      if (!hourly) return;
      // Part of an hour has to be joined with its other part, in the next slice or the last.
      const Window hour = hours[closed.size() - 1];
      const bool partial = !on_the_hour(hour.from) || !on_the_hour(hour.to);
      slice.pieces.push_back({hour, partial});
      closed.push_back(partial ? hourly->close(everything) : hourly->close());
    });
    hourly.reset();
    replay.finish();
    closed.front() = whole.close(everything);
  }

  // Each part is freed as soon as it can be, since for a large site they are each as large as live state.
  note_revisions(slice, replay, *hindsight_, site_.clock);
  slice.has_doors = replay.door_ids().size() <= kMostDoors;
  const std::optional<RollupRow> departed = departures ? std::optional(departures->row()) : std::nullopt;
  departures.reset();
  const Snapshot snapshot = replay.snapshot();
  owned.reset();
  std::vector<RollupRow> rows = rows_of(closed);
  // The footfall of the zones above a sensor is worked out from the row of its zone.
  const SiteSettings& settings = *past.rulebook().epoch_at(window.from).settings;
  for (RollupRow& row : rows)
    row.room = !row.subject.door && settings.rule_for(row.subject.id) &&
               closed.front().sheet[row.subject].sensor_in == 0;
  closed.clear();
  if (!slice.has_doors) std::erase_if(rows, [](const RollupRow& row) { return row.subject.door; });
  if (departed) rows.push_back(*departed);
  slice.occupied = snapshot.occupied;
  slice.digest = snapshot.digest;
  return store_.put_slice(site_.key, site_.position, slice, snapshot, rows, hindsight_->pack(window));
}

bool Rollup::store_archive(HistoryReader& past) {
  const std::optional<Slice> slice = past.history().first_unarchived();
  if (!slice) return false;
  const Window period = past.rulebook().period_at(slice->window.from);
  if (period.to > past.settled_until()) return false;
  const Sheets sheets = gather_sheets(past, {&period, 1}, std::nullopt, policy_);
  return store_.put_archive(site_.key, site_.position, period, pack_sheet(sheets.sheets.front()));
}

bool rollup_is_due(HistoryReader& past, const SlicePolicy& policy) {
  return past.settled_until() < past.stored_until() || next_cut(past, policy);
}

bool is_archived(HistoryReader& past, Window period) {
  if (period.to > past.settled_until()) return false;
  return past.history().archive(period) || std::ranges::all_of(past.history().slices(period), &Slice::idle);
}

}  // namespace headcount
