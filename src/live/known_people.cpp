#include "live/known_people.hpp"
#include "counting/prefetch.hpp"

#include <algorithm>

namespace headcount {

namespace {

/// So many events' people are fetched from memory together.
constexpr std::size_t kRun = 16;

/// Above the site.
constexpr ZoneIndex kOutside = -1;

/// For someone with no sessions, who is within this zone and those above it, and no other.
ZoneIndex innermost_zone(std::span<const Move> moves) {
  ZoneIndex zone = kOutside;
  for (const Move& move : moves) zone = move.holds ? move.zone : zone;
  return zone;
}

void count_step(Counts& counts, const Layout& layout, ZoneIndex from, ZoneIndex to) {
  const auto level = [&](ZoneIndex zone) { return zone == kOutside ? 0 : layout[zone].depth + 1; };
  while (from != to) {
    const bool leaves = level(from) >= level(to);
    ZoneIndex& zone = leaves ? from : to;
    counts.add_identified(layout, zone, leaves ? -1 : 1);
    zone = zone == kSite ? kOutside : layout[zone].parent;
  }
}

}  // namespace

KnownPeople::KnownPeople(Zones& zones, Counts& counts)
    : zones_(zones), counts_(counts), memory_(live_memory(zones.rulebook().settings())) {}

/// Runs `edit` on someone's whereabouts, and brings the counts in step with it.
void KnownPeople::change(PersonIndex person, const auto& edit) {
  const Layout& layout = zones_.today();
  Whereabouts whereabouts = people_[person].load();
  if (changed_) changed_->emplace_back(people_[person].id());
  if (sessions_) {
    const Places before = places_of(whereabouts.moves(), layout);
    edit(whereabouts);
    compare_places(
        before, places_of(whereabouts.moves(), layout),
        [&](ZoneIndex zone) { counts_.add_identified(layout, zone, -1); },
        [&](ZoneIndex zone) { counts_.add_identified(layout, zone, 1); });
  } else {
    const ZoneIndex before = innermost_zone(whereabouts.moves());
    edit(whereabouts);
    count_step(counts_, layout, before, innermost_zone(whereabouts.moves()));
  }
  put_back(person, whereabouts);
}

Instant KnownPeople::horizon_of(std::string_view id) const {
  if (own_horizons_.empty()) return horizon_;
  const auto own = own_horizons_.find(absl::string_view(id.data(), id.size()));
  return own == own_horizons_.end() ? horizon_ : std::max(horizon_, own->second);
}

/// Keeps what is still needed of them.
void KnownPeople::put_back(PersonIndex person, Whereabouts& whereabouts) {
  const std::string_view id = people_[person].id();
  if (const Instant own = whereabouts.relieving_horizon(); own > horizon_of(id))
    own_horizons_[std::string(id)] = own;
  whereabouts.forget(horizon_of(id), sessions_, zones_.today());
  if (whereabouts.moves().empty()) {
    // A timer may come for a number that is no longer anyone's.
    if (!id.empty()) people_.erase(person);
    return;
  }
  people_.edit(person).store(whereabouts);
  timers_.schedule(person, due_of(whereabouts));
}

Instant KnownPeople::due_of(const Whereabouts& whereabouts) const {
  const std::optional<Instant> ended = whereabouts.last_ended();
  return std::min(whereabouts.next_deadline(), ended ? *ended + memory_ + kMoment : kNever);
}

void KnownPeople::open(const Snapshot& opening) {
  horizon_ = opened_at_ = opening.at;
  people_.reserve(2 * opening.occupied);
  each_person_inside(opening, zones_, [&](std::string_view id, std::span<const Move> stays) {
    sessions_ |= std::ranges::any_of(stays, [](const Move& stay) { return !stay.session.none(); });
    change(people_.intern(id), [&](Whereabouts& mine) {
      // The stays are already settled among themselves.
      for (const Move& stay : stays) mine.append() = stay;
    });
  });
}

void KnownPeople::advance_horizon(Instant now) {
  // Which moves stand in for others depends on the zone tree, so those under an older one are not kept.
  horizon_ = std::max({horizon_, now - memory_, zones_.today().span().from});
  absl::erase_if(own_horizons_, [&](const auto& own) { return own.second <= horizon_; });
}

/// A person is found in two steps, each of which waits for memory. So they are taken two runs and one run
/// ahead.
void KnownPeople::prefetch_people(std::span<const Event> events, std::size_t place) const {
  const auto each_pass = [&](std::size_t runs_ahead, const auto& visit) {
    const std::size_t end = std::min(events.size(), place + (runs_ahead + 1) * kRun);
    for (std::size_t at = place == 0 ? 0 : place + runs_ahead * kRun; at < end; ++at) {
      if (const auto* pass = std::get_if<Pass>(&events[at].what)) visit(pass->id);
    }
  };
  each_pass(2, [&](const std::string& id) { people_.prefetch_entry(id); });
  each_pass(1, [&](const std::string& id) {
    if (const auto person = people_.prefetch_name(Records::hash_of(id))) timers_.prefetch_for(*person);
  });
}

void KnownPeople::apply(std::span<const Event> events, std::span<const ZoneIndex> where, Instant now,
                        const Backlog& backlog) {
  now_ = now;
  advance_horizon(now);
  for (std::size_t place = 0; place < events.size(); ++place) {
    if (place % kRun == 0) prefetch_people(events, place);
    if (place + 4 * kRun < events.size()) prefetch(events[place + 4 * kRun]);
    const Event& event = events[place];
    if (const auto* pass = std::get_if<Pass>(&event.what)) {
      merge(zones_.rulebook().roster().person_of(*pass, event.timestamp),
            move_of(event, where[place], zones_));
    } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
      take_roll_call(move_of(event, where[place], zones_), call->present, backlog);
    }
  }
  while (const auto person = timers_.take(now)) {
    change(*person,
           [&](Whereabouts& own) { own.end_if([&](const Move& stay) { return stay.deadline <= now; }); });
  }
  // Doubts outlast a call whose backlog failed, and time may pass with none at hand before it is repeated.
  if (!doubted_.empty() && backlog) settle_doubts(backlog);
}

void KnownPeople::merge(const std::string& id, Move move) {
  if (!move.session.none() && !std::exchange(sessions_, true)) {
    // Until now, an `out` that only another chain could need was not kept.
    horizon_ = std::max(horizon_, newest_ + kMoment);
  }
  newest_ = std::max(newest_, move.time);
  const PersonIndex person = people_.intern(id);
  move.holds &= move.deadline > now_;
  for (ZoneIndex zone = move.zone; move.holds && !calls_.empty() && zone != kSite;
       zone = zones_.today()[zone].parent) {
    const auto call = calls_.find(zone);
    move.holds =
        call == calls_.end() || !ends_by_roll_call(call->second.move, call->second.present, person, move);
  }

  const Instant time = move.time;
  const ZoneIndex zone = move.zone;
  const Instant horizon = horizon_of(id);
  bool holds = false;
  change(person, [&](Whereabouts& own) { holds = own.merge(std::move(move), zones_); });
  if (!holds) return;
  note_arrival(person, zone);
  if (time >= horizon) return;
  doubted_.insert(id);
  doubted_span_ = {std::min(doubted_span_.from, time), std::max(doubted_span_.to, horizon)};
}

bool KnownPeople::ends_by_roll_call(const Move& call, const std::vector<std::string>& present,
                                    PersonIndex person, const Move& stay) {
  if (!zones_.at(call.time).within(stay.zone, call.zone)) return false;
  const auto stay_is = order(stay, call, zones_);
  return stay_is < 0 || (stay_is == 0 && !std::ranges::binary_search(present, people_[person].id()));
}

void KnownPeople::take_roll_call(const Move& move, const std::vector<std::string>& present,
                                 const Backlog& backlog) {
  // Of the calls that tie in all else, only the last list says who stays.
  Call call{move, present};
  const auto consider = [&](const Move& other, const std::vector<std::string>& list) {
    if (order(other, move, zones_) == 0 && list > call.present) call.present = list;
  };
  const auto latest = calls_.find(move.zone);
  if (latest != calls_.end()) consider(latest->second.move, latest->second.present);
  if (latest == calls_.end() || order(move, latest->second.move, zones_) >= 0) {
    if (move.time < opened_at_) {
      backlog({move.time, move.time + kMoment}, "", [&](const Event& event) {
        if (const auto* other = std::get_if<RollCall>(&event.what))
          consider(move_of(event, zones_), other->present);
      });
    }
    calls_[move.zone] = call;
  }
  for (const std::string& id : present) merge(id, move);

  if (!arrivals_) {
    arrivals_.emplace();
    for (PersonIndex person = 0; person < people_.end(); ++person) {
      for (const Whereabouts own = people_[person].load(); const Move& stay : own.moves()) {
        if (stay.holds) note_arrival(person, stay.zone);
      }
    }
  }

  const auto clear_zone = [&](ZoneIndex zone) {
    for (const PersonIndex person : slot(*arrivals_, zone).people) {
      change(person, [&](Whereabouts& own) {
        own.end_if([&](const Move& stay) { return ends_by_roll_call(move, call.present, person, stay); });
      });
    }
    tidy_arrivals(zone);
  };
  zones_.at(move.time).each_within(move.zone, clear_zone);
}

void KnownPeople::note_arrival(PersonIndex person, ZoneIndex zone) {
  if (!arrivals_) return;
  Arrivals& arrivals = slot(*arrivals_, zone);
  arrivals.people.push_back(person);
  if (arrivals.people.size() > 2 * arrivals.when_tidied + 64) tidy_arrivals(zone);
}

void KnownPeople::tidy_arrivals(ZoneIndex zone) {
  auto& [people, when_tidied] = (*arrivals_)[zone];
  std::erase_if(people, [&](PersonIndex person) {
    return std::ranges::none_of(people_[person].load().moves(),
                                [&](const Move& move) { return move.holds && move.zone == zone; });
  });
  std::ranges::sort(people);
  people.erase(std::unique(people.begin(), people.end()), people.end());
  when_tidied = people.size();
}

void KnownPeople::settle_doubts(const Backlog& backlog) {
  const auto end_stays = [&](const std::string& id, const auto& over) {
    const std::optional<PersonIndex> person = people_.find(id);
    if (!person) return;
    change(*person,
           [&](Whereabouts& own) { own.end_if([&](const Move& stay) { return over(*person, stay); }); });
  };
  const auto moved = [&](const std::string& id, const Event& event) {
    if (!doubted_.contains(id)) return;
    const Move move = move_of(event, zones_);
    end_stays(id, [&](PersonIndex, const Move& stay) {
      return order(stay, move, zones_) < 0 && ends(move, stay, zones_.at(move.time));
    });
  };

  // Of the roll calls that tie, only the latest list counts, so they are applied once all are read.
  absl::flat_hash_map<std::tuple<ZoneIndex, Duration::rep, std::int64_t>, Call> calls;
  backlog(doubted_span_, doubted_.size() == 1 ? *doubted_.begin() : "", [&](const Event& event) {
    if (const auto* pass = std::get_if<Pass>(&event.what)) {
      moved(zones_.rulebook().roster().person_of(*pass, event.timestamp), event);
      return;
    }
    const std::vector<std::string>& present = std::get<RollCall>(event.what).present;
    for (const std::string& id : present) moved(id, event);
    const Move move = move_of(event, zones_);
    Call& call = calls.try_emplace({move.zone, move.time.time_since_epoch().count(), move.seq}, Call{move})
                     .first->second;
    call.present = std::max(call.present, present);
  });
  for (const auto& entry : calls) {
    const Call& call = entry.second;
    for (const std::string& id : doubted_) {
      end_stays(id, [&](PersonIndex person, const Move& stay) {
        return ends_by_roll_call(call.move, call.present, person, stay);
      });
    }
  }
  doubted_.clear();
  doubted_span_ = {kNever, kMinTime};
}

bool KnownPeople::changes_by(Instant now) {
  advance_horizon(now);
  while (const auto person = timers_.take(now)) {
    Whereabouts whereabouts = people_[*person].load();
    const bool runs_out = whereabouts.next_deadline() <= now;
    put_back(*person, whereabouts);
    if (runs_out) return true;
  }
  return false;
}

void KnownPeople::write_summary(ByteWriter& out, const absl::flat_hash_set<ZoneIndex>* called) const {
  // The roll calls of rooms must not pile up. The journal has those before the horizon.
  const bool forgets = !called && !zones_.rulebook().settings().zone_rules.empty();
  out.instant(forgets ? std::max(opened_at_, horizon_) : opened_at_);
  out.instant(horizon_);
  out.instant(newest_);
  out.flag(sessions_);
  for (const auto& [zone, call] : calls_) {
    if ((called && !called->contains(zone)) || (forgets && call.move.time < horizon_)) continue;
    out.flag(true);
    write_move(out, call.move, zones_);
    out.number(call.present.size());
    for (const std::string& id : call.present) out.text(id);
  }
  out.flag(false);
}

void KnownPeople::read_summary(ByteReader& in) {
  opened_at_ = std::max(opened_at_, in.instant());
  horizon_ = in.instant();
  newest_ = in.instant();
  sessions_ = in.flag();
  while (in.flag()) {
    Call call{read_move(in, zones_), std::vector<std::string>(in.length())};
    for (std::string& id : call.present) id = in.text();
    const ZoneIndex zone = call.move.zone;
    calls_[zone] = std::move(call);
  }
}

// A person's own horizon, if they have one, follows their moves.
void KnownPeople::each_packed(const std::function<void(const PackedPerson&)>& visit) const {
  ByteWriter out;
  for (PersonIndex person = 0; person < people_.end(); ++person) {
    const std::string_view id = people_[person].id();
    if (id.empty()) continue;
    out.clear();
    const Whereabouts whereabouts = people_[person].load();
    whereabouts.write(out, zones_);
    if (const Instant own = horizon_of(id); own > horizon_) out.instant(own);
    visit({id, out.bytes(), due_of(whereabouts)});
  }
}

void KnownPeople::take_in(std::string_view id, std::string_view moves) {
  ByteReader in(moves);
  const PersonIndex person = people_.intern(id);
  const Whereabouts whereabouts = Whereabouts::read(in, zones_);
  people_.edit(person).store(whereabouts);
  if (!in.done()) own_horizons_[std::string(id)] = in.instant();
  timers_.schedule(person, due_of(whereabouts));
}

void KnownPeople::clear() {
  own_horizons_.clear();
  people_ = {};
  timers_ = {};
  arrivals_.reset();
}

Whereabouts unpack_moves(std::string_view moves, Zones& zones) {
  ByteReader in(moves);
  return Whereabouts::read(in, zones);
}

std::string pack_stays(std::span<const Move> moves, const Zones& zones) {
  ByteWriter out;
  for (const Move& move : moves) {
    if (move.holds) write_move(out, move, zones);
  }
  return out.take();
}

}  // namespace headcount
