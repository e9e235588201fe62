#include "ingest/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "counting/limits.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"
#include "sites/following.hpp"

namespace headcount {

Gate::Gate(std::shared_ptr<Site> site, Journal& journal)
    : site_(std::move(site)),
      journal_(journal),
      head_(site_->state()->head),
      duplicates_(journal),
      clock_(head_.clock) {}

void Gate::follow(const Standpoint& head, std::int64_t spell) {
  // Past this, reading the minutes that turn out to be needed is likely less work.
  constexpr std::int64_t kLongestTail = 1'000'000;
  if (std::exchange(spell_, spell) != spell || head.contradicts(head_) || head.erased != head_.erased ||
      head.events - head_.events > kLongestTail) {
    duplicates_.clear();
  }
  if (head.events != head_.events && duplicates_.blank()) {
    zones_until_ = kDawn;
  } else if (head.events != head_.events) {
    journal_.read_tail(head, head_.position, [&](Position, std::span<const Event> events) {
      for (const Event& event : events) {
        duplicates_.note(event);
        (event.timestamp < listed_from_ ? old_zones_ : zones_).insert(event.zone_id);
      }
    });
  }
  head_ = head;
  clock(head.clock);
}

void Gate::appended(const Record& record, SharedRulebook rulebook) {
  head_.position = record.position;
  head_.clock = record.clock;
  head_.mark = record.mark;
  if (const auto* events = std::get_if<std::vector<Event>>(&record.what)) head_.events += std::ssize(*events);
  if (const auto* truncation = std::get_if<Truncation>(&record.what)) head_.kept_from = truncation->before;
  if (std::exchange(head_.erased, record.erased) != record.erased) duplicates_.clear();
  if (record.changes_rules()) head_.rules = record.position;
  if (rulebook) head_.rulebook = std::move(rulebook);
}

Gate::Room Gate::room_for(const Event& entry, Instant now, std::string& full) const {
  const Site::SharedState state = site_->state();
  if (state->lags()) throw StoreError("it is not known whether there is room, since " + state->why_behind());
  const Rulebook& rulebook = *head_.rulebook;
  const std::string& person_id =
      rulebook.roster().person_of(std::get<Pass>(entry.what), entry.stamped ? now : entry.timestamp);
  const auto& zones = rulebook.settings().zones;
  for (auto zone = zones.find(entry.zone_id); zone != zones.end();
       zone = zones.find(zone->second.parent_id)) {
    // Each admit that is held takes at most one place. Other held events came at the same time as this
    // admit and need no room, so they may as well have come after it.
    const std::optional<std::int64_t> capacity = zone->second.capacity;
    if (!capacity || state->live->count(zone->first) + held_admits_ < *capacity) continue;
    if (holds_any()) return Room::unsure;
    if (!state->live->people({.zone_id = zone->first, .person_id = person_id}).people.empty()) continue;
    full = zone->first;
    return Room::no;
  }
  return Room::yes;
}

Result<void> Gate::check(const Event& event, const Rulebook& rulebook) const {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (pass && pass->by_card && rulebook.settings().reject_unknown_cards &&
      !rulebook.roster().holder_of(pass->id, event.timestamp)) {
    return refuse("unknown_card",
                  fmt::format("nobody on the roster held card {} at that time", in_quotes(pass->id)));
  }
  const bool old = clock_ - event.timestamp > rulebook.settings().retention.value_or(kForever);
  const Instant oldest = std::max(head_.kept_from, old ? rulebook.retention_limit(clock_) : kDawn);
  if (event.timestamp < oldest) {
    return refuse("too_old",
                  fmt::format("timestamp is before {}, and the site's retention keeps nothing earlier",
                              format_time(oldest, rulebook.timezone())));
  }
  return check_times(event, clock_, kMaxLead);
}

bool Gate::has_zones_listed() const {
  return clock_ < zones_until_ && zones_under_ == head_.rulebook->epochs().back().settings;
}

bool Gate::asks_live_state(const Submission& submission, Instant now) {
  clock(now);
  return submission.admit || !has_zones_listed() ||
         std::ranges::any_of(submission.events, [](const Event& event) {
           const auto* pass = std::get_if<Pass>(&event.what);
           return pass && !pass->session_id.empty();
         });
}

void Gate::list_zones(const Site::State& state) {
  if (has_zones_listed()) return;
  const Rulebook& rulebook = *head_.rulebook;
  zones_.clear();
  old_zones_.clear();
  listed_from_ = rulebook.period_before(clock_).from;
  longest_ttl_ = rulebook.settings().longest_ttl();
  for (ZoneCount& zone : state.live->occupancy("", clock_).zones) zones_.insert(std::move(zone.zone_id));
  zones_until_ = rulebook.period_at(clock_).to;
  zones_under_ = rulebook.epochs().back().settings;
}

Result<void> Gate::make_room(const Event& event) {
  // Zones that only old events name are never listed, so they must not crowd out those in use.
  const bool old = event.timestamp < listed_from_;
  const bool known = zones_.contains(event.zone_id) || (old && old_zones_.contains(event.zone_id));
  if (!known && zones_.size() + (old ? old_zones_.size() : 0) >= kMaxZones) return refuse(too_many_zones());
  if (auto noted = note_session(event); !noted) return noted;
  if (!known) (old ? old_zones_ : zones_).insert(event.zone_id);
  return {};
}

void Gate::fetch_sessions(std::span<const Event> events, const Site::State& state) {
  std::vector<std::string> people;
  for (const Event& event : events) {
    // Another thread wrote them, and this is the first look.
    prefetch(event);
    const auto* pass = std::get_if<Pass>(&event.what);
    if (!pass || pass->session_id.empty()) continue;
    const std::string& person_id =
        head_.rulebook->roster().person_of(*pass, event.stamped ? clock_ : event.timestamp);
    if (sessions_.try_emplace(person_id).second) people.push_back(person_id);
  }
  // Events are taken while live state is out of reach, and the limit then holds for each record alone.
  if (people.empty() || state.fault) return;
  try_live(*site_, [&] {
    state.live->each_session(people, [&](std::string_view person_id, std::string_view session) {
      sessions_[std::string(person_id)].emplace(session);
    });
  });
}

Result<void> Gate::note_session(const Event& event) {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (!pass || pass->session_id.empty()) return {};
  if (pass->expires_at.value_or(event.timestamp + longest_ttl_) <= clock_) return {};
  auto& [person_id, open] =
      *sessions_.try_emplace(head_.rulebook->roster().person_of(*pass, event.timestamp)).first;
  if (pass->direction == Direction::out) {
    open.erase(pass->session_id);
  } else if (open.size() < kMaxSessions) {
    open.insert(pass->session_id);
  } else if (!open.contains(pass->session_id)) {
    return refuse("too_many_sessions",
                  fmt::format("{} already has {} open sessions; end each with an \"out\", or "
                              "give different people different ids",
                              in_quotes(person_id), kMaxSessions));
  }
  return {};
}

void Gate::take(Submission& submission, Instant now, const std::string& full) {
  const Site::SharedState state = site_->state();
  const Rulebook& rulebook = *head_.rulebook;
  const SiteSettings& settings = rulebook.settings();
  submission.take_fingerprints();
  clock(now);
  list_zones(*state);
  if (held_.empty()) sessions_.clear();
  fetch_sessions(submission.events, *state);
  const std::size_t held_before = held_.size();
  const std::size_t noted_before = devices_.noted();
  if (held_.empty()) held_.reserve(std::max(last_released_, submission.events.size()));
  const auto take_one = [&](Event& event, Fingerprint fingerprint) -> Result<void> {
    if (event.stamped) event.timestamp = clock_ += kMoment;
    if (submission.hears_devices) devices_.hear(event.device_id, settings, now, &event);
    // A retry of an event that was accepted is a duplicate, whatever has changed since.
    if (!duplicates_.add(event, fingerprint, head_)) {
      ++submission.receipt.duplicates;
      devices_.note(event.device_id, settings, &DeviceCount::duplicates);
      return {};
    }
    Result<void> verdict = check(event, rulebook);
    if (verdict && !full.empty())
      verdict = refuse("no_room", fmt::format("zone {} is full", in_quotes(full)));
    if (verdict) verdict = make_room(event);
    std::optional<Event> far_side = far_side_of(event, settings);
    if (verdict && far_side) verdict = make_room(*far_side);
    devices_.note(event.device_id, settings, verdict ? &DeviceCount::accepted : &DeviceCount::rejected);
    if (!verdict) {
      duplicates_.remove(event);
      return verdict;
    }
    held_.push_back(std::move(event));
    ++submission.receipt.accepted;
    // An export of the journal has it already.
    if (far_side && duplicates_.add(*far_side, fingerprint_of(*far_side), head_))
      held_.push_back(*std::move(far_side));
    return {};
  };

  try {
    for (std::size_t place = 0; place < submission.events.size(); ++place) {
      Event& event = submission.events[place];
      if (Result<void> taken = take_one(event, submission.fingerprints[place]); !taken) {
        submission.reject(submission.indexes[place], std::move(taken.error()), event.trace_id.view(),
                          [&] { return to_text(to_json(event, rulebook.timezone())); });
      }
    }
  } catch (...) {
    devices_.discard(noted_before);
    forget(std::span(held_).subspan(held_before));
    held_.resize(held_before);
    throw;
  }
  audit_corrections(held_audit_, submission.actor, std::span(held_).subspan(held_before), submission.by_hand,
                    rulebook.timezone());
  for (const std::string& device_id : submission.unreadable_from) {
    devices_.note(device_id, settings, &DeviceCount::rejected);
    if (submission.hears_devices) devices_.hear(device_id, settings, now);
  }
  for (const std::string& device_id : submission.alive) devices_.hear(device_id, settings, now);
  if (submission.admit) held_admits_ += submission.receipt.accepted;
  std::ranges::sort(submission.receipt.rejected, {}, &Rejection::index);
  for (Rejection& rejection : submission.receipt.rejected) rejection.time = clock_;
}

std::vector<Event> Gate::release() {
  held_admits_ = 0;
  last_released_ = held_.size();
  return std::exchange(held_, {});
}

void Gate::forget(std::span<const Event> events) {
  for (const Event& event : events) duplicates_.remove(event);
}

}  // namespace headcount
