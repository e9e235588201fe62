#include "counting/replay.hpp"

#include <algorithm>

#include "counting/invariant.hpp"
#include "counting/sessions.hpp"

namespace headcount {
namespace {

/// So many people are fetched from memory together.
constexpr std::size_t kRun = 16;

/// Drops the part of a queue that is applied, and sorts the rest. Logs mostly come in order of time, and
/// then only each instant needs sorting.
template <class Queued>
void sort_queue(std::vector<Queued>& queue, std::size_t& next, const auto& time_of,
                const auto& sort_instant) {
  queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(std::exchange(next, 0)));
  if (!std::ranges::is_sorted(queue, {}, time_of)) std::ranges::sort(queue, {}, time_of);
  for (auto first = queue.begin(); first != queue.end();) {
    const auto last =
        std::find_if(first, queue.end(), [&](auto& item) { return time_of(item) != time_of(*first); });
    sort_instant(std::span(first, last));
    first = last;
  }
}

}  // namespace

Replay::Replay(SharedRulebook rulebook, const Snapshot& opening)
    : zones_(std::move(rulebook)), layout_(&zones_.at(opening.at - kMoment)), time_(opening.at) {
  door_ids_.intern("");
  open(opening);
}

PersonIndex Replay::intern_person(std::string_view id) {
  const PersonIndex person = person_ids_.intern(id);
  if (person == people_.size()) people_.add();
  return person;
}

void Replay::add(const Event& event, Tag tag) {
  check_invariant(event.timestamp >= time_, "a replay gets its events in order");
  sorted_ = false;
  const DoorIndex door = event.device_id.empty() ? kNoDoor : door_ids_.intern(event.device_id);
  if (const auto* pass = std::get_if<Pass>(&event.what)) {
    const std::string& person = zones_.rulebook().roster().person_of(*pass, event.timestamp);
    unnumbered_.push_back({moves_.size(), person_ids_.prefetch_entry(person), person});
    moves_.push_back({move_of(event, zones_), 0, door, tag});
    if (unnumbered_.size() == kRun) number_people();
  } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
    moves_.push_back({move_of(event, zones_), static_cast<std::uint32_t>(roll_calls_.size()), door, tag});
    roll_calls_.push_back(call->present);
  } else {
    readings_.push_back({reading_of(event), zones_.intern(event.zone_id), door, tag});
  }
}

void Replay::number_people() {
  for (const Unnumbered& each : unnumbered_) person_ids_.prefetch_name(each.hash);
  for (const Unnumbered& each : unnumbered_) moves_[each.place].who = intern_person(each.id);
  unnumbered_.clear();
}

void Replay::sort_moves(std::span<QueuedMove> instant) {
  // Only a roll call makes the order of different people's moves matter.
  const bool by_person = std::ranges::none_of(
      instant, [](const QueuedMove& queued) { return queued.move.action == Action::roll_call; });
  if (by_person) {
    in_instant_.resize(person_ids_.end());
    bool again = false;
    for (const QueuedMove& queued : instant) {
      again |= in_instant_[queued.who];
      in_instant_[queued.who] = true;
    }
    for (const QueuedMove& queued : instant) in_instant_[queued.who] = false;
    if (!again) return;
  }
  std::ranges::sort(instant, [&](const QueuedMove& one, const QueuedMove& other) {
    if (by_person && one.who != other.who) return one.who < other.who;
    if (const auto by_rule = order_within_instant(one.move, other.move, zones_); by_rule != 0)
      return by_rule < 0;
    if (one.move.action == Action::roll_call && roll_calls_[one.who] != roll_calls_[other.who]) {
      return roll_calls_[one.who] < roll_calls_[other.who];
    }
    // The rules leave the rest open, but which door gets the entry must not depend on arrival.
    return std::tie(door_ids_[one.door], one.tag) < std::tie(door_ids_[other.door], other.tag);
  });
}

void Replay::sort_queues() {
  number_people();
  sort_queue(
      moves_, next_move_, [](const QueuedMove& queued) { return queued.move.time; },
      [&](std::span<QueuedMove> instant) { sort_moves(instant); });
  sort_queue(
      readings_, next_reading_, [](const QueuedReading& queued) { return queued.reading.time; },
      [&](std::span<QueuedReading> instant) {
        std::ranges::sort(instant, {},
                          [&](const QueuedReading& one) { return std::tie(zones_.id(one.zone), one.tag); });
      });
  sorted_ = true;
}

void Replay::run_until(Instant time) {
  check_invariant(time >= time_ && time <= kNever, "a replay runs forward");
  // Callers ask before each event that they add, which must not sort the queues each time.
  if (time == time_) return;
  if (!sorted_) sort_queues();
  while (true) {
    Instant next = std::min({deadlines_.next(), sensor_changes_.next(), layout_->span().to});
    if (next_move_ < moves_.size()) next = std::min(next, moves_[next_move_].move.time);
    if (next_reading_ < readings_.size()) next = std::min(next, readings_[next_reading_].reading.time);
    if (next >= time) break;
    run_instant(next);
  }
  time_ = time;
}

void Replay::finish() {
  deadlines_ = {};
  arrivals_.clear();
  person_ids_.drop_index();
  std::exchange(moves_, {});
}

void Replay::run_instant(Instant time) {
  while (const auto person = deadlines_.take(time)) {
    expire(*person, time);
    if (const auto next = deadlines_.upcoming()) {
      people_.prefetch_for(*next);
      deadlines_.prefetch_for(*next);
    }
  }
  while (const auto zone = sensor_changes_.take(time)) {
    slot(sensors_, *zone).advance(time, *zone, zones_, trail_ ? &*trail_ : nullptr);
    show_sensor(*zone, time);
  }
  if (time == layout_->span().to) change_layout(time);

  for (; next_move_ < moves_.size() && moves_[next_move_].move.time == time; ++next_move_) {
    if (next_move_ + kRun < moves_.size() && moves_[next_move_ + kRun].move.action != Action::roll_call) {
      people_.prefetch_for(moves_[next_move_ + kRun].who);
      deadlines_.prefetch_for(moves_[next_move_ + kRun].who);
    }
    const QueuedMove& queued = moves_[next_move_];
    queued.move.action == Action::roll_call ? apply_roll_call(queued) : apply_pass(queued);
  }
  if (!ended_.empty()) ended_.clear();

  while (next_reading_ < readings_.size() && readings_[next_reading_].reading.time == time) {
    const std::span rest = std::span(readings_).subspan(next_reading_);
    const auto end = std::ranges::find_if(rest, [&](const QueuedReading& queued) {
      return queued.reading.time != time || queued.zone != rest.front().zone;
    });
    next_reading_ += end - rest.begin();
    apply_readings({rest.begin(), end});
  }

  counts_.take_touched([&](ZoneIndex zone) {
    tell([&](Observer& observer) { observer.counted(zone, time, counts_.count(zone)); });
  });
  for (auto& [tag, zone, effect] : effects_) {
    effect.count = counts_.count(zone);
    for (Observer* observer : observers_) observer->did(tag, effect);
  }
  effects_.clear();
}

void Replay::note_effect(Tag tag, ZoneIndex zone, Effect effect) {
  if (tag != 0) effects_.emplace_back(tag, zone, effect);
}

void Replay::expire(PersonIndex person, Instant time) {
  auto& stays = people_.edit(person).stays;
  const auto over = std::ranges::remove_if(stays, [&](const Move& stay) { return stay.deadline <= time; });
  const bool any = !over.empty();
  stays.erase(over.begin(), over.end());
  for (const Move& stay : stays) deadlines_.schedule(person, stay.deadline);
  if (any) update_visits(person, time, Cause::deadline);
}

void Replay::change_layout(Instant time) {
  layout_ = &zones_.at(time);
  counts_.clear();
  for (ZoneIndex zone = 0; zone < sensors_.size(); ++zone) show_sensor(zone, time);
  for (const PersonIndex person : inside_) {
    for (const OpenVisit& visit : people_.visits_of(person)) counts_.add_identified(*layout_, visit.zone, 1);
    update_visits(person, time, Cause::layout);
  }
}

/// Marks the visits in which the person has now gone unseen for too long.
void Replay::check_unseen(PersonIndex person, Instant time) {
  PersonTable::Person& state = people_.edit(person);
  if (state.visits.empty() || time - state.seen <= layout_->shortest_stay()) return;
  for (OpenVisit& visit : state.visits) {
    Duration longest = (*layout_)[visit.zone].max_stay;
    for (const Move& stay : state.stays) {
      if (!layout_->within(stay.zone, visit.zone)) continue;
      const bool own_deadline = stay.deadline != zones_.deadline(stay.zone, stay.time);
      longest = std::max(longest, own_deadline ? Duration::max() : (*layout_)[stay.zone].max_stay);
    }
    visit.unseen |= time - state.seen > longest;
  }
}

void Replay::note_sighting(PersonIndex person, Instant time) {
  check_unseen(person, time);
  people_.edit(person).seen = time;
}

/// `listed` is false for someone whom a roll call leaves out: it is no `in` for them.
bool Replay::end_stays(PersonIndex person, const Move& move, bool listed) {
  // Only an `out` later in this instant asks what ended.
  const bool remember = next_move_ + 1 < moves_.size() && moves_[next_move_ + 1].move.time == move.time;
  auto& stays = people_.edit(person).stays;
  const auto over = std::ranges::remove_if(stays, [&](const Move& stay) {
    const bool ended = listed ? ends(move, stay, *layout_) : layout_->within(stay.zone, move.zone);
    if (ended && remember) ended_[person].push_back(stay.zone);
    return ended;
  });
  const bool any = !over.empty();
  stays.erase(over.begin(), over.end());
  return any;
}

Replay::Change Replay::start_stay(PersonIndex person, const Move& move) {
  end_stays(person, move, true);
  auto& stays = people_.edit(person).stays;
  stays.insert(std::ranges::upper_bound(stays, move.session, {}, &Move::session), move);
  deadlines_.schedule(person, move.deadline);
  slot(arrivals_, move.zone).push_back(person);
  for (ZoneIndex zone = move.zone;; zone = (*layout_)[zone].parent) {
    tell([&](Observer& observer) { observer.seen(zone, person, move.time); });
    if (zone == kSite) break;
  }
  return update_visits(person, move.time, Cause::event, move.zone);
}

Replay::Change Replay::update_visits(PersonIndex person, Instant time, Cause cause, ZoneIndex named) {
  PersonTable::Person& state = people_.edit(person);
  const bool was_inside = !state.visits.empty();
  Places before;
  for (const OpenVisit& visit : state.visits) before.push_back(visit.zone);
  const auto place_of = [&](ZoneIndex zone) {
    return std::ranges::lower_bound(state.visits, zone, {}, &OpenVisit::zone);
  };

  Change change;
  const auto count = [&](ZoneIndex zone, int people) {
    ++(people > 0 ? change.entered : change.left);
    change.crossed_zone |= zone == named;
    counts_.add_identified(*layout_, zone, people);
  };
  compare_places(
      before, places_of(state.stays, *layout_),
      [&](ZoneIndex zone) {
        const auto* visit = place_of(zone);
        tell([&](Observer& observer) { observer.left(*visit, person, time, cause); });
        state.visits.erase(visit);
        count(zone, -1);
      },
      [&](ZoneIndex zone) {
        tell([&](Observer& observer) { observer.entered(zone, person, cause); });
        state.visits.insert(place_of(zone), {zone, false, time});
        count(zone, 1);
      });

  if (!was_inside && !state.visits.empty()) {
    people_.place_inside(person) = static_cast<std::uint32_t>(inside_.size());
    inside_.push_back(person);
  } else if (was_inside && state.visits.empty()) {
    people_.place_inside(inside_.back()) = people_.place_inside(person);
    inside_[people_.place_inside(person)] = inside_.back();
    inside_.pop_back();
  }
  return change;
}

void Replay::apply_pass(const QueuedMove& pass) {
  using enum Effect::Kind;
  const Move& move = pass.move;
  Change change;
  Effect::Kind kind = left;
  note_sighting(pass.who, move.time);
  if (move.action == Action::in) {
    change = start_stay(pass.who, move);
    kind = change.left > 0 ? moved : change.entered > 0 ? entered : renewed;
  } else if (end_stays(pass.who, move, true)) {
    const Cause cause = is_heartbeat_session(move.session.id()) ? Cause::lapse : Cause::event;
    change = update_visits(pass.who, move.time, cause, move.zone);
  } else {
    const auto ended = ended_.find(pass.who);
    const auto here = [&](ZoneIndex zone) { return layout_->within(zone, move.zone); };
    if (ended == ended_.end() || std::ranges::none_of(ended->second, here)) {
      kind = unmatched;
      tell([&](Observer& observer) { observer.unmatched(move.zone, pass.door); });
    }
  }
  if (pass.door != kNoDoor) {
    const Direction direction = move.action == Action::in ? Direction::in : Direction::out;
    tell([&](Observer& observer) { observer.passed(pass.door, pass.who, direction, change.crossed_zone); });
  }
  note_effect(pass.tag, move.zone, {kind});
}

void Replay::apply_roll_call(const QueuedMove& call) {
  const Move& move = call.move;
  const std::vector<std::string> present = std::move(roll_calls_[call.who]);
  Effect effect{.kind = Effect::Kind::roll_call, .before = counts_.identified(move.zone)};

  const auto clear_zone = [&](ZoneIndex zone) {
    for (const PersonIndex person : std::exchange(slot(arrivals_, zone), {})) {
      if (std::ranges::binary_search(present, person_ids_[person])) continue;
      const auto is_cleared = [&](const Move& stay) { return layout_->within(stay.zone, move.zone); };
      if (std::ranges::none_of(people_.edit(person).stays, is_cleared)) continue;
      check_unseen(person, move.time);
      end_stays(person, move, false);
      effect.out += update_visits(person, move.time, Cause::event, move.zone).crossed_zone;
    }
  };
  layout_->each_within(move.zone, clear_zone);
  for (const std::string& id : present) {
    const PersonIndex person = intern_person(id);
    note_sighting(person, move.time);
    effect.in += start_stay(person, move).crossed_zone;
  }
  note_effect(call.tag, move.zone, effect);
}

void Replay::revise_with(SharedHindsight hindsight) {
  hindsight_ = std::move(hindsight);
  for (const auto& [zone_id, timeline] : hindsight_->zones()) {
    const ZoneIndex zone = zones_.intern(zone_id);
    slot(revisions_, zone) = &timeline;
    show_sensor(zone, time_ - kMoment);
  }
  counts_.take_touched([](ZoneIndex) {});
}

/// Puts the zone's sensor count into the counts, and sets a timer for its next change.
void Replay::show_sensor(ZoneIndex zone, Instant time) {
  const Sensor& sensor = slot(sensors_, zone);
  if (trail_) {
    // A replay that reports steps has no use for counts.
    tell([&](Observer& observer) { observer.stepped(zone, *trail_); });
    trail_->steps.clear();
    trail_->outages.clear();
    return sensor_changes_.schedule(zone, sensor.next_change());
  }
  Estimate estimate = sensor.estimate();
  Instant next = sensor.next_change();
  if (zone < revisions_.size() && revisions_[zone])
    next = std::min(next, revisions_[zone]->revise(estimate, time));
  counts_.set_sensor(*layout_, zone, estimate);
  sensor_changes_.schedule(zone, next);
}

void Replay::apply_readings(std::span<QueuedReading> instant) {
  using enum Effect::Kind;
  const ZoneIndex zone = instant.front().zone;
  const std::int64_t before = counts_.count(zone);
  const bool explained =
      std::ranges::any_of(instant, [](const QueuedReading& queued) { return queued.tag != 0; });
  const Heads range = explained ? counts_.estimate(zone).shown() : Heads{};
  absl::InlinedVector<Reading, 2> readings;
  for (QueuedReading& queued : instant) readings.push_back(std::move(queued.reading));

  Sensor& sensor = slot(sensors_, zone);
  const auto results = sensor.apply(readings, zone, zones_, trail_ ? &*trail_ : nullptr);
  show_sensor(zone, readings.front().time);

  for (std::size_t index = 0; index < instant.size(); ++index) {
    const Crossed& result = results[index];
    const QueuedReading& queued = instant[index];
    if (const auto* found = std::get_if<Count>(&readings[index].what)) {
      const bool within_range =
          before == range.count && range.low <= found->count && found->count <= range.high;
      note_effect(queued.tag, zone, {.kind = set, .before = before, .within_range = within_range});
      continue;
    }
    tell([&](Observer& observer) {
      observer.crossed(zone, (*layout_)[zone].depth == 1, queued.door, result);
    });
    note_effect(queued.tag, zone,
                {result.flagged > 0 ? flagged
                 : result.baseline  ? baseline
                                    : crossed,
                 result.in, result.out});
  }
}

Occupancy Replay::occupancy(std::string_view zone_id) const {
  return occupancy_of(zone_id, time_ - kMoment, zones_, *layout_, counts_, [](ZoneIndex) { return true; });
}

Occupancy Replay::occupancy(std::string_view zone_id, const std::set<std::string>& in_use) {
  for (const std::string& id : in_use) zones_.intern(id);
  return occupancy_of(zone_id, time_ - kMoment, zones_, *layout_, counts_,
                      [&](ZoneIndex zone) { return in_use.contains(zones_.id(zone)); });
}

PeoplePage Replay::people(const PeopleQuery& query) const {
  return people_of(query, zones_, *layout_, person_ids_,
                   [&](PeopleSearch& search, std::string_view id, PersonIndex person) {
                     search.add(id, stays_of(person));
                   });
}

}  // namespace headcount
