#include "ingest/intake/punches.hpp"

#include <algorithm>
#include <map>

#include "counting/limits.hpp"
#include "counting/replay.hpp"
#include "ingest/duplicates.hpp"

namespace headcount {
namespace {

constexpr std::chrono::minutes kRepeatWithin{1};

/// A pass or a roll call that concerns one person.
struct PersonStep {
  Instant time;
  const Event* event = nullptr;
  std::optional<std::size_t> place;  ///< Unset if the event is stored.
};

Instant time_of(const Punches& punches, std::size_t place) {
  const Event& event = punches.events[place];
  return event.stamped && punches.now ? *punches.now + static_cast<std::int64_t>(place + 1) * kMoment
                                      : event.timestamp;
}

void turn_round(Pass& pass) {
  pass.direction = opposite(pass.direction);
  pass.expires_at.reset();
}

/// Tells punches apart, whatever zone and direction they were given.
Fingerprint identity_of(Event punch) {
  punch.zone_id.clear();
  std::get<Pass>(punch.what).direction = Direction::in;
  return fingerprint_of(punch);
}

/// Follows one person through their steps, and decides their punches on the way.
class PersonWalk {
 public:
  PersonWalk(const Punches& punches, const SharedRulebook& rulebook, std::string person_id)
      : punches_(punches), replay_(rulebook), person_id_(std::move(person_id)) {}

  /// Stored punches are decided anew from the first new one on, and from `doubted` on.
  void run(std::vector<PersonStep>& steps, Alternation& outcome, Instant doubted = kNever) {
    for (const PersonStep& step : steps) {
      if (!step.place) remember(*step.event);
    }
    std::ranges::stable_sort(steps, {}, &PersonStep::time);
    // Before the first punch, the walk may not know where the person is.
    bool reached = false;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      if (step->place) {
        reached |= std::ranges::binary_search(punches_.undirected, *step->place);
        take_new(*step, {step + 1, steps.end()}, outcome.repeats);
      } else if (!step->event->provenance.voided()) {
        reached || step->time >= doubted ? take_stored(*step, outcome.turned) : apply(*step);
      }
    }
  }

 private:
  void remember(const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    if (pass && event.has_identity()) directions_.emplace(identity_of(event), pass->direction);
  }

  /// A stored punch gets the direction that it would have had if the earlier ones had come in time.
  void take_stored(const PersonStep& step, std::vector<Event>& turned) {
    const auto* pass = std::get_if<Pass>(&step.event->what);
    if (!pass || !pass->inferred) return apply(step);
    // The copy for a door's far side goes with its original.
    const bool turns = step.event->device_id.ends_with(kFarSide)
                           ? last_turned_ == step.time
                           : is_inside(step.event->zone_id, step.time) == (pass->direction == Direction::in);
    if (!turns) return apply(step);
    last_turned_ = step.time;
    Event event = turned.emplace_back(*step.event);
    turn_round(std::get<Pass>(event.what));
    apply({step.time, &event});
  }

  void take_new(const PersonStep& step, std::span<const PersonStep> later,
                std::vector<std::size_t>& repeats) {
    const std::size_t place = step.place.value_or(0);
    Event& event = punches_.events[place];
    Pass& pass = std::get<Pass>(event.what);
    const bool undirected = std::ranges::binary_search(punches_.undirected, place);
    if (const auto known = directions_.find(identity_of(event)); known != directions_.end()) {
      if (undirected) pass.direction = known->second;
      return;
    }
    if (undirected) {
      const auto last = last_passes_.find(event.zone_id);
      const auto soon = std::span(
          later.begin(), std::ranges::upper_bound(later, step.time + kRepeatWithin, {}, &PersonStep::time));
      const auto is_stored_here = [&](const PersonStep& other) {
        return !other.place && !other.event->provenance.voided() && other.event->zone_id == event.zone_id &&
               std::holds_alternative<Pass>(other.event->what);
      };
      if (std::ranges::any_of(soon, is_stored_here) ||
          (last != last_passes_.end() &&
           std::chrono::abs(event.device_time.value_or(step.time) - last->second) <= kRepeatWithin)) {
        repeats.push_back(place);
        return;
      }
      const bool inside = is_inside(event.zone_id, step.time);
      pass.direction = inside ? Direction::out : Direction::in;
      pass.inferred = true;
      if (inside) pass.expires_at.reset();
    }
    remember(event);
    apply(step);
  }

  /// Whoever was last seen over `max_stay` ago forgot to punch out. To wait for the TTL would take the next
  /// morning's punch for an exit, and so turn round every punch from then on.
  bool is_inside(const std::string& zone_id, Instant time) {
    replay_.run_until(time);
    const PeoplePage page = replay_.people({.zone_id = zone_id, .person_id = person_id_});
    if (page.people.empty()) return false;
    const SiteSettings& settings = *replay_.zones().rulebook().epoch_at(time).settings;
    return time - page.people.front().last_seen <= settings.max_stay_of(zone_id);
  }

  void apply(const PersonStep& step) {
    Event event{.zone_id = step.event->zone_id, .timestamp = step.time, .seq = step.event->seq};
    if (const auto* call = std::get_if<RollCall>(&step.event->what)) {
      RollCall& own = event.what.emplace<RollCall>();
      if (std::ranges::binary_search(call->present, person_id_)) own.present.push_back(person_id_);
    } else {
      event.what = step.event->what;
      last_passes_[event.zone_id] = step.event->device_time.value_or(step.time);
    }
    replay_.add(event);
  }

  const Punches& punches_;
  Replay replay_;
  std::string person_id_;
  Instant last_turned_ = kMinTime;
  std::map<Fingerprint, Direction> directions_;
  std::map<std::string, Instant> last_passes_;  ///< By zone, on the reader's own clock.
};

}  // namespace

Alternation alternate(const Punches& punches, std::span<const Event> stored, const SharedRulebook& rulebook) {
  const Roster& roster = rulebook->roster();
  std::map<std::string, std::vector<PersonStep>> by_person;
  for (const std::size_t place : punches.undirected)
    by_person[roster.person_of(std::get<Pass>(punches.events[place].what), time_of(punches, place))];
  std::vector<PersonStep> roll_calls;
  const auto add = [&](const PersonStep& step) {
    if (const auto* pass = std::get_if<Pass>(&step.event->what)) {
      const auto own = by_person.find(roster.person_of(*pass, step.time));
      if (own != by_person.end()) own->second.push_back(step);
    } else if (!step.place) {
      roll_calls.push_back(step);
    }
  };
  for (const Event& event : stored) add({event.timestamp, &event});
  for (std::size_t place = 0; place < punches.events.size(); ++place)
    add({time_of(punches, place), &punches.events[place], place});

  Alternation outcome;
  for (auto& [person_id, own] : by_person) {
    std::vector<PersonStep> steps = std::move(own);
    steps.insert(steps.end(), roll_calls.begin(), roll_calls.end());
    PersonWalk(punches, rulebook, person_id).run(steps, outcome);
  }
  std::ranges::sort(outcome.repeats);
  return outcome;
}

std::vector<Event> wrongly_turned(const Punches& punches, std::span<const Event> stored,
                                  const SharedRulebook& rulebook) {
  std::set<Fingerprint> taken;
  for (const Event& event : stored) {
    if (std::holds_alternative<Pass>(event.what)) taken.insert(identity_of(event));
  }
  std::vector<Event> events;
  Punches kept{.now = punches.now};
  for (const std::size_t place : punches.undirected) {
    if (!taken.contains(identity_of(punches.events[place]))) continue;
    kept.undirected.push_back(events.size());
    events.push_back(punches.events[place]);
  }
  kept.events = events;
  return alternate(kept, stored, rulebook).turned;
}

std::vector<Event> wrongly_turned_from(Instant time, Journal& journal, const SiteHead& head) {
  const Roster& roster = head.rulebook->roster();
  std::map<std::string, std::vector<Event>> by_person;
  journal.scan(head, {{time, kNever}, Among::people}, [&](const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    if (pass && pass->inferred) by_person[roster.person_of(*pass, event.timestamp)];
    return true;
  });
  if (by_person.empty()) return {};
  std::vector<Event> roll_calls;
  const Instant from = std::max(time - head.rulebook->epoch_at(time).settings->longest_ttl(), kMinTime);
  journal.scan(head, {{from, kNever}, Among::people}, [&](const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    if (!pass) {
      roll_calls.push_back(event);
    } else if (const auto own = by_person.find(roster.person_of(*pass, event.timestamp));
               own != by_person.end()) {
      own->second.push_back(event);
    }
    return true;
  });
  Alternation outcome;
  const Punches none;
  for (const auto& [person_id, passes] : by_person) {
    std::vector<PersonStep> steps;
    for (const Event& event : passes) steps.push_back({event.timestamp, &event});
    for (const Event& event : roll_calls) steps.push_back({event.timestamp, &event});
    // An exit that is the person's first kept pass may belong to an entry that retention has deleted.
    const Event& first = *std::ranges::min_element(passes, {}, &Event::timestamp);
    const bool ends_a_deleted_entry =
        std::get<Pass>(first.what).direction == Direction::out && head.kept_from > kMinTime &&
        first.timestamp - head.kept_from <
            head.rulebook->epoch_at(first.timestamp).settings->max_stay_of(first.zone_id);
    PersonWalk(none, head.rulebook, person_id)
        .run(steps, outcome, ends_a_deleted_entry ? std::max(time, first.timestamp + kMoment) : time);
  }
  return std::move(outcome.turned);
}

Rewrite turning_of(std::span<const Event> punches) {
  Window span{kNever, kMinTime};
  std::set<std::pair<Instant, Fingerprint>> chosen;
  for (const Event& punch : punches) {
    span = {std::min(span.from, punch.timestamp), std::max(span.to, punch.timestamp + kMoment)};
    chosen.emplace(punch.timestamp, fingerprint_of(punch));
  }
  return {{span, Among::people}, [wanted = std::move(chosen)](Event& event) {
            if (!wanted.contains({event.timestamp, fingerprint_of(event)})) return false;
            turn_round(std::get<Pass>(event.what));
            return true;
          }};
}

StoredPasses::StoredPasses(Journal& journal, SiteHead head, const Punches& punches)
    : journal_(journal), head_(std::move(head)) {
  if (punches.undirected.empty()) return;
  // To the end of time, since a late punch can turn the later ones round.
  Window window{kNever, kNever};
  bool any_stamped = false;
  for (const std::size_t place : punches.undirected) {
    const Instant time = time_of(punches, place);
    window.from = std::min(window.from, time);
    any_stamped |= punches.events[place].stamped;
    people_.insert(head_.rulebook->roster().person_of(std::get<Pass>(punches.events[place].what), time));
  }
  // No stay that began earlier lasts until the first punch, unless it brought a deadline of its own.
  window.from = std::max(
      window.from - head_.rulebook->epoch_at(window.from).settings->longest_ttl() - kRepeatWithin, kMinTime);
  const auto keep = [&](const Event& event) {
    keep_if_relevant(event);
    return true;
  };
  if (any_stamped) {
    // A punch that is sent again was stored at the server's time, which its own time does not tell.
    const Instant since = punches.undirected.size() > 1 ? kMinTime : head_.clock - Duplicates::kStampedMemory;
    if (since < window.from)
      journal_.scan(head_, {.window = {since, window.from}, .among = Among::stamped_ids, .with_voided = true},
                    keep);
  }
  journal_.scan(head_, {.window = window, .among = Among::people, .with_voided = true}, keep);
}

bool StoredPasses::can_reach(const SiteHead& head) const {
  return head.rules == head_.rules && head.rewritten == head_.rewritten &&
         head.kept_from == head_.kept_from && head.position >= head_.position;
}

std::span<const Event> StoredPasses::up_to(const SiteHead& head) {
  journal_.read_tail(head, head_.position, [&](Position, std::span<const Event> tail) {
    for (const Event& event : tail) keep_if_relevant(event);
  });
  head_ = head;
  return events_;
}

void StoredPasses::keep_if_relevant(const Event& event) {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (pass ? people_.contains(head_.rulebook->roster().person_of(*pass, event.timestamp))
           : !event.from_sensor())
    events_.push_back(event);
}

}  // namespace headcount
