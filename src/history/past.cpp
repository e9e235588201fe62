#include "history/past.hpp"

#include <algorithm>

#include "formats/times.hpp"

namespace headcount {

BeyondRetention::BeyondRetention(const Standpoint& site)
    : std::runtime_error("the site's retention has deleted the events before " +
                         format_time(site.kept_from, site.rulebook->timezone()) +
                         "; of that time there are only figures, for whole hours and longer") {}

void drop_history(HistoryStore& store, SiteKey site, Instant from) {
  for (Position cursor = 0; cursor >= 0 && !store.advance(site, cursor, cursor, {}, from);)
    cursor = store.view(site)->cursor();
}

Past::Past(Journal& journal, HistoryStore& store, SiteKey key,
           const std::function<Standpoint(Position)>& standpoint)
    : journal_(journal),
      store_(store),
      view_(store.view(key)),
      cursor_(view_->cursor()),
      site_(standpoint(cursor_)) {
  const auto end_by = [&](Instant time) {
    const std::optional<Slice> slice = view_->last_ending_by(time);
    return slice ? slice->window.to : kDawn;
  };
  stored_until_ = end_by(kNever);
  const std::optional<Slice> dirty = view_->first_dirty();
  Instant changed = dirty ? dirty->window.from : stored_until_;
  if (changed > kDawn) {
    const Changes changes = journal_.changes(site_, cursor_);
    if (!changes.minutes.empty()) changed = std::min<Instant>(changed, changes.minutes.front());
    changed = std::min(changed, changes.recount_from.value_or(kNever));
  }
  // History that is ahead of the standpoint may hold events that must not show.
  settled_until_ = std::max(cursor_ > site_.position ? kDawn : end_by(changed), site_.kept_from);
}

Instant Past::opening_time(Instant time) {
  const std::optional<Slice> slice = view_->last_ending_by(std::min(time, settled_until_));
  return slice ? slice->window.to : kDawn;
}

Closing Past::closing_at(Instant time) {
  if (time < site_.kept_from) throw BeyondRetention(site_);
  const std::optional<Slice> slice = view_->last_ending_by(time);
  Closing closing;
  if (!slice) return closing;
  read_stored(slice->window.from, [&] {
    closing = view_->closing(*slice, among_ == Among::all);
    checked(closing.sensors);
    if (among_ == Among::all) checked(closing.people);
  });
  return closing;
}

void Past::read_stored(Instant from, const std::function<void()>& read) {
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

std::unique_ptr<Replay> Past::replay_until(Instant time) {
  auto replay = std::make_unique<Replay>(site_.rulebook, closing_at(opening_time(time)));
  play(*replay, {&time, 1});
  return replay;
}

void Past::play(Replay& replay, std::span<const Instant> stops, const std::function<void()>& at_stop,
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
  journal_.scan(site_, {window, among_}, [&](const Event& event) {
    run_until(minute_of(event.timestamp));
    replay.add(event, tag_of ? tag_of(event) : 0);
    return true;
  });
  run_until(window.to);
}

bool Past::more_events_than(std::int64_t most, Window window) {
  journal_.count_minutes(site_, window, [&](Minute, std::int64_t events) { return (most -= events) >= 0; });
  return most < 0;
}

}  // namespace headcount
