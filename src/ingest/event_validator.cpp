#include "ingest/event_validator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "counting/limits.hpp"
#include "counting/prefetch.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/original.hpp"
#include "sites/live_store.hpp"

namespace headcount {

EventValidator::EventValidator(std::shared_ptr<Site> site, Journal& journal)
    : site_(std::move(site)),
      journal_(journal),
      head_(site_->state()->head),
      duplicates_(journal),
      device_clocks_(journal),
      clock_(head_.clock) {}

void EventValidator::follow(const SiteHead& head, std::int64_t connection_epoch) {
  // Past this, reading the minutes that turn out to be needed is likely less work.
  constexpr std::int64_t kLongestTail = 1'000'000;
  if (std::exchange(connection_epoch_, connection_epoch) != connection_epoch || head.contradicts(head_) ||
      head.rewritten != head_.rewritten || head.events - head_.events > kLongestTail) {
    duplicates_.clear();
  }
  if (head.rules != head_.rules) duplicates_.clear_forms();
  if ((head.events != head_.events && duplicates_.blank()) || head.rewritten != head_.rewritten) {
    zones_.forget();
  } else if (head.events != head_.events) {
    journal_.read_tail(head, head_.position, [&](Position, std::span<const Event> events) {
      for (const Event& event : events) {
        duplicates_.note(event, *head.rulebook);
        zones_.note(event);
      }
    });
  }
  clock_ = head.clock < head_.clock ? head.clock : std::max(clock_, head.clock);
  head_ = head;
  device_clocks_.forget();
}

void EventValidator::appended(const Record& record, SharedRulebook rulebook) {
  head_.position = record.position;
  head_.clock = clock_ = record.clock;
  head_.checksum = record.checksum;
  if (const auto* events = std::get_if<std::vector<Event>>(&record.what)) head_.events += std::ssize(*events);
  if (const auto* truncation = std::get_if<Truncation>(&record.what)) head_.kept_from = truncation->before;
  if (const auto* back = std::get_if<ClockRollback>(&record.what)) {
    if (back->kept_from) head_.kept_from = back->kept_from->at;
    devices_.turn_back(record.clock);
  }
  head_.rewritten = record.rewritten;
  if (record.rewrites()) {
    zones_.forget();
    duplicates_.clear();
  }
  if (record.is_one_of<SettingsChange>()) duplicates_.clear_forms();
  if (record.changes_rules()) head_.rules = record.position;
  if (rulebook) head_.rulebook = std::move(rulebook);
}

EventValidator::Room EventValidator::room_for(const Event& entry, Instant now, std::string& full) const {
  const Site::SharedState state = site_->state();
  if (state->lags()) throw StoreError("it is not known whether there is room, since " + state->why_behind());
  const Rulebook& rulebook = *head_.rulebook;
  const std::string& person_id = rulebook.roster().person_of(std::get<Pass>(entry.what), now);
  const SiteSettings& settings = rulebook.settings();
  for (std::string zone_id = entry.zone_id; !zone_id.empty(); zone_id = settings.parent_of(zone_id)) {
    // Each admit that is held takes at most one place. Other held events came at the same time as this
    // admit and need no room, so they may as well have come after it.
    const std::optional<std::int64_t> capacity = settings.capacity_of(zone_id);
    if (!capacity || state->live->count(zone_id) + held_admits_ < *capacity) continue;
    if (holds_any()) return Room::unsure;
    if (!state->live->people({.zone_id = zone_id, .person_id = person_id}).people.empty()) continue;
    full = zone_id;
    return Room::no;
  }
  return Room::yes;
}

Result<void> EventValidator::check(const Context& context, const Event& event) {
  const Rulebook& rulebook = *head_.rulebook;
  if (context.submission.upload.empty() && !context.submission.trusts_old_times) {
    if (Result<void> in_order = device_clocks_.check(event, held_, head_, clock_); !in_order) return in_order;
  }
  if (Result<void> named = check_is_no_rule(event.zone_id, rulebook.settings()); !named) return named;
  const auto* pass = std::get_if<Pass>(&event.what);
  if (pass && pass->by_card && rulebook.settings().reject_unknown_cards &&
      !rulebook.roster().holder_of(*pass, event.timestamp)) {
    return refuse("unknown_card",
                  fmt::format("nobody on the roster held card {} at that time", in_quotes(pass->id)));
  }
  const Instant trusted = std::max(clock_ - context.doubted, kMinTime);
  const bool old = trusted - event.timestamp > rulebook.settings().retention.value_or(kForever);
  const Instant oldest = std::max(head_.kept_from, old ? rulebook.retention_limit(trusted) : kMinTime);
  if (event.timestamp < oldest && !event.doubtful_time) {
    return refuse("too_old",
                  fmt::format("timestamp is before {}, and the site's retention keeps nothing earlier",
                              format_time(oldest, rulebook.timezone())));
  }
  return check_times(event, clock_, kMaxLead);
}

bool EventValidator::asks_live_state(const Submission& submission) {
  return submission.admit || std::ranges::any_of(submission.events, [](const Event& event) {
           const auto* pass = std::get_if<Pass>(&event.what);
           return pass && !pass->session_id.empty();
         });
}

bool EventValidator::asks_settled_state(const Submission& submission, Instant now) {
  clock(now);
  return zones_.needs_review(submission.events, head_, clock_) ||
         ErasureScreen::asks_live_state(submission.events, *head_.rulebook, clock_);
}

Result<void> EventValidator::make_room(const Event& event) {
  return zones_.take(event, clock_).and_then([&] { return note_session(event); });
}

void EventValidator::fetch_sessions(std::span<const Event> events, const Site::State& state) {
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
    state.live->each_person(
        people, [&](std::string_view person_id, std::span<const Move> moves, const Zones&) {
          each_open_session(
              moves, [&](std::string_view session) { sessions_[std::string(person_id)].emplace(session); });
        });
  });
}

Result<void> EventValidator::note_session(const Event& event) {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (!pass || pass->session_id.empty()) return {};
  if (pass->expires_at.value_or(event.timestamp + zones_.longest_ttl()) <= clock_) return {};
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

Duplicates::Found EventValidator::note_unless_duplicate(const Context& context, const Event& event,
                                                        Fingerprint fingerprint,
                                                        const ErasureScreen::Outcome& erased) {
  const Submission& submission = context.submission;
  // A turnstile whose clock is wrong may give every entry the same time. A retry only renews the stay.
  if (submission.admit && event.event_id.empty() && event.device_time &&
      std::chrono::abs(*event.device_time - event.timestamp) > kMaxLead)
    return Duplicates::Found::no;
  const DeviceSettings* device =
      submission.upload.empty() ? nullptr : head_.rulebook->settings().device(event.device_id);
  const bool corrected = device && (!device->zone_id.empty() || device->direction || device->reversed);
  Duplicates::Matching matching{.as_erased = true,
                                .as_punch = submission.resends_all || corrected,
                                .for_good = submission.resends_all,
                                .supersedes = submission.supersedes};
  if (erased.other_form) {
    if (const auto found = duplicates_.find(*erased.other_form, head_, matching);
        found != Duplicates::Found::no)
      return found;
  }
  matching.as_erased = erased.renamed;
  return duplicates_.add(event, erased.renamed ? fingerprint_of(event) : fingerprint, head_, matching,
                         context.doubted);
}

Result<void> EventValidator::take_one(const Context& context, std::size_t place) {
  Submission& submission = context.submission;
  Receipt& receipt = submission.receipt;
  Event& event = submission.events[place];
  const Rulebook& rulebook = *head_.rulebook;
  const SiteSettings& settings = rulebook.settings();
  if (event.stamped && !submission.replayed) set_time(event, clock_ += kMoment);
  if (event.time_zone != 0) event.time_zone = context.time_zone;
  event.provenance = provenance_;

  ErasureScreen::Outcome erased;
  if (ErasureScreen::may_concern(event, rulebook.erasures()))
    erased = erasures_.screen(event, submission.fingerprints[place], head_.rulebook, context.state);
  if (erased.repeated || erased.renamed) receipt.of_erased.push_back(submission.indexes[place]);
  if (erased.repeated) {
    ++receipt.duplicates;
    return {};
  }

  if (submission.hears_devices) devices_.hear(event.device_id, settings, context.now, &event);
  // A retry of an event that was accepted is a duplicate, whatever has changed since.
  if (const auto found = note_unless_duplicate(context, event, submission.fingerprints[place], erased);
      found != Duplicates::Found::no) {
    ++receipt.duplicates;
    receipt.misread += found == Duplicates::Found::in_other_time_zone;
    receipt.voided += found == Duplicates::Found::voided && !submission.upload.empty();
    devices_.note(event.device_id, settings, &DeviceCount::duplicates);
    return {};
  }

  Result<void> verdict;
  std::optional<Event> far_side = far_side_of(event, settings);
  try {
    verdict = check(context, event);
  } catch (...) {
    duplicates_.remove(event, rulebook);
    throw;
  }
  if (verdict && !context.full.empty())
    verdict = refuse("no_room", fmt::format("zone {} is full", in_quotes(context.full)));
  if (verdict) verdict = make_room(event);
  if (verdict && far_side) verdict = make_room(*far_side);
  devices_.note(event.device_id, settings, verdict ? &DeviceCount::accepted : &DeviceCount::rejected);
  if (!verdict) {
    duplicates_.remove(event, rulebook);
    return verdict;
  }

  held_.push_back(std::move(event));
  ++receipt.accepted;
  if (erased.exit) erasures_.took(held_.emplace_back(std::move(*erased.exit)));
  // An export of the journal has it already.
  if (far_side &&
      duplicates_.add(*far_side, fingerprint_of(*far_side), head_, {.supersedes = submission.supersedes},
                      context.doubted) == Duplicates::Found::no)
    held_.push_back(*std::move(far_side));
  return {};
}

void EventValidator::reject(Submission& submission, std::size_t place, Problem problem) const {
  const Event& event = submission.events[place];
  const Rulebook& rulebook = *head_.rulebook;
  const bool held = problem.code == kClockFellBack;
  submission.reject(submission.indexes[place], std::move(problem), event.trace_id.view(),
                    [&] { return to_text(to_json(event, rulebook.timezone())); });
  if (!held) return;
  Rejection& rejection = submission.receipt.rejected.back();
  rejection.held_device = event.device_id;
  if (!submission.lists_rejections) return;
  const std::string sent = to_text(to_json_as_sent(event, rulebook));
  rejection.payload = excerpt_of(sent);
  rejection.source = "events";
  rejection.replayable = true;
  rejection.original = Original{.payload = sent,
                                .received = clock_ + static_cast<std::int64_t>(place) * kMoment,
                                .sender = submission.actor}
                           .pack();
}

void EventValidator::take(Submission& submission, Instant now, Duration doubted, const std::string& full) {
  const Site::SharedState state = site_->state();
  const Rulebook& rulebook = *head_.rulebook;
  const SiteSettings& settings = rulebook.settings();
  submission.take_fingerprints();
  clock(now);
  zones_.finish();
  if (zones_.needs_review(submission.events, head_, clock_))
    zones_.review(submission.events, head_, *state->live, clock_);
  if (held_.empty()) {
    sessions_.clear();
    erasures_.settled();
  }
  fetch_sessions(submission.events, *state);
  if (const auto& last = provenance_.facts();
      last.key != submission.actor || last.upload != submission.upload)
    provenance_ = submission.upload.empty() ? Provenance::of_key(submission.actor)
                                            : Provenance({submission.actor, submission.upload});

  const std::size_t held_before = held_.size();
  const std::size_t noted_before = devices_.noted();
  if (held_.empty()) held_.reserve(std::max(last_released_, submission.events.size()));
  try {
    const Context context{submission, *state, now,
                          doubted,    full,   submission.time_zone.value_or(rulebook.time_zone_number())};
    for (std::size_t place = 0; place < submission.events.size(); ++place) {
      // Another core wrote these events, and a large commit's do not fit the cache.
      constexpr std::size_t kAhead = 6;
      if (place + kAhead < submission.events.size()) prefetch(submission.events[place + kAhead]);
      if (held_.size() + kAhead < held_.capacity())
        prefetch_bytes({reinterpret_cast<const char*>(held_.data() + held_.size() + kAhead), sizeof(Event)});
      if (Result<void> taken = take_one(context, place); !taken)
        reject(submission, place, std::move(taken.error()));
    }
  } catch (...) {
    devices_.discard(noted_before);
    device_clocks_.forget();
    forget(std::span(held_).subspan(held_before));
    held_.resize(held_before);
    throw;
  }

  const std::span taken = std::span(held_).subspan(held_before);
  audit_corrections(held_audit_, submission.actor, taken, submission.by_hand, rulebook.timezone());
  if (!submission.by_hand)
    audit_back_dated(held_audit_, submission.actor, taken, clock_ - doubted, rulebook.timezone());
  for (const std::string& device_id : submission.unreadable_from) {
    devices_.note(device_id, settings, &DeviceCount::rejected);
    if (submission.hears_devices) devices_.hear(device_id, settings, now);
  }
  for (const std::string& device_id : submission.alive) devices_.hear(device_id, settings, now);
  if (submission.admit) held_admits_ += submission.receipt.accepted;
  std::ranges::sort(submission.receipt.rejected, {}, &Rejection::index);
  for (Rejection& rejection : submission.receipt.rejected) rejection.time = clock_;
}

std::vector<Event> EventValidator::release() {
  held_admits_ = 0;
  device_clocks_.forget();
  last_released_ = held_.size();
  return std::exchange(held_, {});
}

void EventValidator::forget(std::span<const Event> events) {
  for (const Event& event : events) duplicates_.remove(event, *head_.rulebook);
}

}  // namespace headcount
