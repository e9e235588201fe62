#include "history/history_reader.hpp"

#include <algorithm>

#include "counting/hindsight_maker.hpp"
#include "counting/limits.hpp"
#include "formats/times.hpp"
#include "history/revisions.hpp"

namespace headcount {

BeyondRetention::BeyondRetention(const SiteHead& site)
    : std::runtime_error("the site's retention has deleted the events before " +
                         format_time(site.kept_from, site.rulebook->timezone()) +
                         "; of that time there are only figures, for whole hours and longer") {}

void drop_history(const HistoryStore& store, SiteKey site, Instant from) {
  for (Position cursor = 0; cursor >= 0 && !store.advance(site, cursor, cursor, {}, from);)
    cursor = store.view(site)->cursor();
}

HistoryReader::HistoryReader(Journal& journal, const HistoryStore& store, SiteKey key,
                             const std::function<SiteHead(Position)>& head)
    : journal_(journal),
      store_(store),
      view_(store.view(key)),
      cursor_(view_->cursor()),
      site_(head(cursor_)),
      known_until_(site_.clock + kMaxLead + kMoment) {
  const auto end_by = [&](Instant time) {
    const std::optional<Slice> slice = view_->last_ending_by(time);
    return slice ? slice->window.to : kMinTime;
  };
  stored_until_ = end_by(kNever);
  const std::optional<Slice> dirty = view_->first_dirty();
  Instant changed = dirty ? dirty->window.from : stored_until_;
  if (changed > kMinTime) {
    Changes changes = journal_.changes(site_, cursor_);
    if (!changes.minutes.empty()) changed = std::min<Instant>(changed, changes.minutes.front());
    changed = std::min(changed, changes.recount_from.value_or(kNever));
    // Whatever later sensor events revise, the first one does too, or it lies before.
    changes.sensor_minutes.resize(std::min<std::size_t>(1, changes.sensor_minutes.size()));
    const std::vector<Slice> revised = revised_slices(*view_, site_, changes);
    if (!revised.empty()) changed = std::min(changed, revised.front().window.from);
  }
  // History that is ahead of the head may hold events that must not show.
  settled_until_ = std::max(cursor_ > site_.position ? kMinTime : end_by(changed), site_.kept_from);
}

void HistoryReader::assume(SharedRulebook rulebook, const Rewrite* rewrite, const Pseudonym* erased) {
  if (rulebook) site_.rulebook = std::move(rulebook);
  site_.pending_rewrite = rewrite;
  erased_ = erased;
}

Instant HistoryReader::opening_time(Instant time) {
  const std::optional<Slice> slice = view_->last_ending_by(std::min(time, settled_until_));
  return slice ? slice->window.to : kMinTime;
}

Snapshot HistoryReader::snapshot_at(Instant time) {
  if (time < site_.kept_from) throw BeyondRetention(site_);
  const std::optional<Slice> slice = view_->last_ending_by(time);
  Snapshot snapshot;
  if (!slice) return snapshot;
  if (lease_) lease_->grow_to(slice->occupied * ReplayBudget::kBytesAPerson);
  read_stored(slice->window.from, [&] {
    snapshot = view_->snapshot(*slice, among_ == Among::all);
    checked(snapshot.sensors);
    if (among_ == Among::all) checked(snapshot.people);
    if (erased_) erased_->rename(snapshot);
  });
  return snapshot;
}

void HistoryReader::read_stored(Instant from, const std::function<void()>& read) {
  if (lease_) lease_->throw_if_cancelled();
  try {
    read();
  } catch (const DamagedData& error) {
    if (from < site_.kept_from)
      throw DamagedData(std::string("history from before the retention limit needs a backup, since ") +
                        error.what());
    drop_history(store_, site_.key, from);
    throw HistoryDropped(std::string("history is being rebuilt from the journal, since ") + error.what());
  }
}

std::unique_ptr<Replay> HistoryReader::replay_until(Instant time) {
  auto replay = std::make_unique<Replay>(site_.rulebook, snapshot_at(opening_time(time)));
  play(*replay, {&time, 1});
  return replay;
}

std::unique_ptr<Replay> HistoryReader::revised_replay(Instant from, Instant to) {
  const Snapshot opening = snapshot_at(from);
  auto replay = std::make_unique<Replay>(site_.rulebook, opening);
  replay->revise_with(hindsight_for(opening, to));
  return replay;
}

SharedHindsight HistoryReader::hindsight_for(const Snapshot& opening, Instant to) {
  if (hindsight_ && hindsight_->span().contains(Window{opening.at, to})) return hindsight_;
  hindsight_ = stored_hindsight({opening.at, to});
  if (!hindsight_) make_hindsight(opening, to);
  return hindsight_;
}

SharedHindsight HistoryReader::stored_hindsight(Window window) {
  if (window.to > settled_until_) return nullptr;
  const std::vector<Slice> slices = view_->slices(window);
  if (slices.size() != 1) return nullptr;
  SharedHindsight hindsight;
  read_stored(slices.front().window.from, [&] {
    if (const auto bytes = view_->hindsight(slices.front()))
      hindsight = Hindsight::unpack(*bytes, slices.front().window);
  });
  return hindsight;
}

void HistoryReader::make_hindsight(const Snapshot& opening, Instant to) {
  HindsightMaker maker(site_.rulebook, opening.at, opening.sensors, site_.clock);
  const auto play_until = [&](Instant time) {
    time = std::min(time, known_until_);
    std::size_t events = 0;
    journal_.scan(site_, {{maker.replay().time(), time}, Among::sensors}, [&](const Event& event) {
      if (lease_ && ++events % 4096 == 0) lease_->throw_if_cancelled();
      maker.replay().run_until(std::max<Instant>(maker.replay().time(), minute_of(event.timestamp)));
      maker.replay().add(event);
      return true;
    });
    maker.replay().run_until(std::max(maker.replay().time(), time));
  };
  play_until(to);
  play_until(maker.needed_until());
  const bool at_the_end = maker.replay().time() >= known_until_;
  hindsight_ = std::move(maker).finish(at_the_end);
}

void HistoryReader::go_back_to(Instant time) {
  site_.clock = time;
  known_until_ = time;
  hindsight_.reset();
  for (const Slice& slice : view_->slices({time - kLongestRevision, time})) {
    if (slice.provisional() || slice.revised_until >= time) return distrust_from(slice.window.from);
  }
}

void HistoryReader::play(Replay& replay, std::span<const Instant> stops, const std::function<void()>& at_stop,
                         const std::function<Tag(const Event&)>& tag_of) {
  if (stops.empty()) return;
  const Window window{replay.time(), stops.back()};
  const auto run_until = [&](Instant time) {
    for (; !stops.empty() && stops.front() <= time; stops = stops.subspan(1)) {
      replay.run_until(stops.front());
      if (at_stop) at_stop();
    }
    if (time > replay.time()) replay.run_until(time);
  };
  // A minute at a time, so that memory does not grow with the window.
  std::size_t events = 0;
  journal_.scan(site_, {window, among_}, [&](const Event& event) {
    if (lease_ && ++events % 4096 == 0)
      lease_->grow_to(replay.person_ids().size() * ReplayBudget::kBytesAPerson);
    run_until(minute_of(event.timestamp));
    replay.add(event, tag_of ? tag_of(event) : 0);
    return true;
  });
  run_until(window.to);
}

bool HistoryReader::more_events_than(std::int64_t most, Window window) {
  journal_.count_minutes(site_, window, [&](Minute, std::int64_t events) { return (most -= events) >= 0; });
  return most < 0;
}

}  // namespace headcount
