#include "ingest/duplicates.hpp"

#include <absl/container/inlined_vector.h>

namespace headcount {
namespace {

using namespace std::chrono_literals;

Minute::rep key_of(Minute minute) { return minute.time_since_epoch().count(); }

/// The more fingerprints are held, the sooner a minute counts as idle.
Duration patience(std::size_t held) {
  constexpr std::size_t kFew = 100'000;
  constexpr std::size_t kMany = 1'000'000;
  constexpr std::size_t kTooMany = 30'000'000;
  if (held < kMany) return held < kFew ? 10min : 1min;
  return held < kTooMany ? 10s : 1s;
}

// A fingerprint with one of these added stands for an event that is a duplicate only in some cases.
constexpr std::uint64_t kPunchSalt = 1ULL << 40;
constexpr std::uint64_t kVoidedSalt = 2ULL << 40;
constexpr std::uint64_t kMisreadSalt = 4ULL << 40;
/// The offset that the event was read with is added too.
constexpr std::uint64_t kTwinSalt = 8ULL << 40;

Fingerprint salted(Fingerprint print, std::uint64_t salt) {
  return {print.first + salt, print.second + salt};
}

bool is_alias(std::string_view id) { return id.starts_with(kAliasPrefix); }

bool is_of_erased(const Event& event) {
  if (const auto* pass = std::get_if<Pass>(&event.what)) return is_alias(pass->id);
  const auto* call = std::get_if<RollCall>(&event.what);
  return call && std::ranges::any_of(call->present, is_alias);
}

/// Without all that an erasure replaces.
Event erased_form(Event event) {
  event.event_id.clear();
  if (is_alias(event.device_id)) event.device_id.clear();
  if (auto* pass = std::get_if<Pass>(&event.what))
    *pass = {.direction = pass->direction, .expires_at = pass->expires_at};
  if (auto* call = std::get_if<RollCall>(&event.what)) std::erase_if(call->present, is_alias);
  return event;
}

bool is_punch(const Event& event) {
  return !event.device_id.empty() && std::holds_alternative<Pass>(event.what);
}

/// Without all that a device's settings decide.
Fingerprint punch_form(Event event) {
  event.zone_id.clear();
  std::get<Pass>(event.what).direction = Direction::in;
  return salted(fingerprint_of(event), kPunchSalt);
}

/// A stamped event as it would be with `time` for its own.
Event with_own_time(Event event, Instant time) {
  event.stamped = false;
  set_time(event, time);
  event.device_time.reset();
  return event;
}

using Forms = absl::InlinedVector<Fingerprint, 4>;

/// The fingerprints that a stored event is known by. With `alias_may_recur`, a repeat would get the same
/// alias, so it can be told from another erased person's event of the same moment.
Forms stored_forms(const Event& event, const Rulebook& rulebook, bool alias_may_recur = false) {
  const bool punch = is_punch(event) && !event.provenance.voided_only_in_bulk() &&
                     (event.time_zone != 0 || rulebook.settings().device(event.device_id) != nullptr);
  Forms forms{fingerprint_of(event)};
  if (punch) forms.push_back(punch_form(event));
  if (alias_may_recur || !is_of_erased(event)) return forms;
  forms.push_back(fingerprint_of(erased_form(event)));
  if (punch) forms.push_back(punch_form(erased_form(event)));
  return forms;
}

/// Those to look for.
Forms sought_forms(const Event& event, Duplicates::Matching matching) {
  const Event compared = matching.as_erased ? erased_form(event) : event;
  Forms forms{fingerprint_of(compared)};
  if (matching.as_erased) forms.push_back(fingerprint_of(event));
  if (matching.as_punch && is_punch(event)) forms.push_back(punch_form(compared));
  return forms;
}

/// The punch form of what a device's clock said, in no time zone.
Fingerprint wall_clock_form(const Event& event, bool as_erased, const Rulebook& rulebook) {
  Event own =
      with_own_time(as_erased ? erased_form(event) : event, event.device_time.value_or(event.timestamp));
  reread(own, rulebook.time_zone_numbered(event.time_zone), {});
  return punch_form(std::move(own));
}

std::optional<Fingerprint> stamped_punch_of(const Event& event, const Rulebook& rulebook) {
  if (!event.device_time || event.time_zone == 0 || !is_punch(event)) return std::nullopt;
  return wall_clock_form(event, is_of_erased(event), rulebook);
}

}  // namespace

Duplicates::Found Duplicates::add(const Event& event, Fingerprint fingerprint, const SiteHead& head,
                                  Matching matching, Duration doubted) {
  if (event.stamped) return add_stamped(event, fingerprint, head, matching, doubted);
  const Minute minute = minute_of(event.timestamp);
  Bucket& bucket = bucket_of(minute, head);
  const bool plain = !bucket.has_exceptions && !matching.as_erased && !matching.as_punch &&
                     !is_of_erased(event) && (event.time_zone == 0 || head.rulebook->time_zones().empty());
  // Its other forms matter only after a change of settings, which has everything read again.
  if (plain) return bucket.fingerprints.insert(event.timestamp, fingerprint) ? Found::no : Found::yes;

  if (const Found found = find(event, head, matching); found != Found::no) return found;
  index(bucket_of(minute, head), event, *head.rulebook, matching.as_erased);
  return Found::no;
}

Duplicates::Found Duplicates::add_stamped(const Event& event, Fingerprint fingerprint, const SiteHead& head,
                                          Matching matching, Duration doubted) {
  if (event.device_time && matching.for_good) {
    const Found found = find(with_own_time(event, *event.device_time), head, matching);
    if (found != Found::no) return Found::yes;
  }
  if (event.has_identity()) {
    const Duration memory = kStampedMemory + doubted;
    const auto [known, added] =
        stamped(event.timestamp - memory, head).try_emplace(fingerprint, event.timestamp);
    if (!added && event.timestamp - known->second <= memory) return Found::yes;
    known->second = event.timestamp;
  }
  index_where_loaded(event, *head.rulebook);
  return Found::no;
}

Duplicates::Found Duplicates::find(const Event& event, const SiteHead& head, Matching matching) {
  const Rulebook& rulebook = *head.rulebook;
  const auto has = [&](Instant time, Fingerprint print) {
    return bucket_of(minute_of(time), head).fingerprints.contains(time, print);
  };
  for (const Fingerprint& form : sought_forms(event, matching)) {
    if (has(event.timestamp, form) ||
        (event.time_zone == 0 && has(event.timestamp, salted(form, kMisreadSalt))))
      return Found::yes;
    if (!matching.supersedes && has(event.timestamp, salted(form, kVoidedSalt))) return Found::voided;
  }
  if (event.time_zone == 0) return Found::no;
  if (matching.for_good && is_stamped_punch(event, head, matching)) return Found::yes;

  for (const TimeZone& former : rulebook.time_zones()) {
    Event twin = event;
    reread(twin, rulebook.time_zone_numbered(event.time_zone), former);
    if (twin.timestamp == event.timestamp) continue;
    const std::uint64_t salt = kTwinSalt + former.offset_at(twin.timestamp).count();
    for (const Fingerprint& form : sought_forms(twin, matching)) {
      if (has(twin.timestamp, salted(form, salt))) return Found::in_other_time_zone;
    }
  }
  return Found::no;
}

bool Duplicates::is_stamped_punch(const Event& event, const SiteHead& head, Matching matching) {
  if (!is_punch(event)) return false;
  if (!stamped_punches_) {
    absl::flat_hash_set<Fingerprint> loaded;
    journal_.scan(head, {.among = Among::stamped_ids, .with_voided = true}, [&](const Event& stored) {
      if (const auto form = stamped_punch_of(stored, *head.rulebook)) loaded.insert(*form);
      return true;
    });
    stamped_punches_ = std::move(loaded);
  }
  return stamped_punches_->contains(wall_clock_form(event, matching.as_erased, *head.rulebook));
}

void Duplicates::index(Bucket& bucket, const Event& event, const Rulebook& rulebook, bool alias_may_recur) {
  const Instant time = event.timestamp;
  // An export of the journal shows the server's time as the event's own.
  if (event.stamped) {
    for (const Fingerprint& form : stored_forms(with_own_time(event, time), rulebook))
      bucket.fingerprints.insert(time, form);
    return;
  }
  const bool voided = event.provenance.voided_only_in_bulk();
  const bool renumbered = event.time_zone != 0 && !rulebook.time_zones().empty();
  const auto offset = renumbered ? rulebook.time_zone_numbered(event.time_zone).offset_at(time) : 0s;
  const bool misread = renumbered && offset != rulebook.timezone().offset_at(time);
  bucket.has_exceptions |= voided || misread;
  for (const Fingerprint& form : stored_forms(event, rulebook, alias_may_recur)) {
    // Another row of the same log may now be read as just this instant, and is no duplicate.
    bucket.fingerprints.insert(time, salted(form, misread ? kMisreadSalt : voided ? kVoidedSalt : 0));
    if (misread && !voided) bucket.fingerprints.insert(time, salted(form, kTwinSalt + offset.count()));
  }
}

void Duplicates::index_where_loaded(const Event& event, const Rulebook& rulebook) {
  if (const auto found = minutes_.find(key_of(minute_of(event.timestamp))); found != minutes_.end())
    index(found->second, event, rulebook);
  if (!stamped_punches_) return;
  if (const auto form = stamped_punch_of(event, rulebook)) stamped_punches_->insert(*form);
}

void Duplicates::remove(const Event& event, const Rulebook& rulebook) {
  if (event.stamped && stamped_) stamped_->erase(fingerprint_of(event));
  if (const auto form = stamped_punches_ ? stamped_punch_of(event, rulebook) : std::nullopt)
    stamped_punches_->erase(*form);
  const auto found = minutes_.find(key_of(minute_of(event.timestamp)));
  if (found == minutes_.end()) return;
  for (const Fingerprint& form : stored_forms(with_own_time(event, event.timestamp), rulebook))
    found->second.fingerprints.erase(event.timestamp, form);
}

void Duplicates::note(const Event& event, const Rulebook& rulebook) {
  if (stamped_ && event.stamped && event.has_identity()) (*stamped_)[fingerprint_of(event)] = event.timestamp;
  index_where_loaded(event, rulebook);
}

void Duplicates::clear() {
  clear_forms();
  stamped_.reset();
  stamped_since_ = kNever;
}

Duplicates::Bucket& Duplicates::bucket_of(Minute minute, const SiteHead& head) {
  auto found = minutes_.find(key_of(minute));
  if (found == minutes_.end()) {
    Bucket bucket;
    journal_.scan(head, {.window = {minute, minute + 1min}, .with_voided = true}, [&](const Event& event) {
      index(bucket, event, *head.rulebook);
      return true;
    });
    found = minutes_.emplace(key_of(minute), std::move(bucket)).first;
  }
  found->second.used_at = kNever;  // Until the next trim, which knows the time.
  return found->second;
}

Duplicates::Stamped& Duplicates::stamped(Instant since, const SiteHead& head) {
  if (since >= stamped_since_) return *stamped_;
  Stamped loaded;
  journal_.scan(head, {.window = {since, stamped_since_}, .among = Among::stamped_ids, .with_voided = true},
                [&](const Event& event) {
                  loaded[fingerprint_of(event)] = event.timestamp;
                  return true;
                });
  stamped_since_ = since;
  if (!stamped_) return stamped_.emplace(std::move(loaded));
  stamped_->merge(loaded);
  return *stamped_;
}

void Duplicates::trim(Instant now, Duration doubted) {
  std::size_t held = 0;
  for (auto& [minute, bucket] : minutes_) {
    held += bucket.fingerprints.size();
    bucket.used_at = std::min(bucket.used_at, now);
  }
  absl::erase_if(minutes_, [&](const auto& entry) { return now - entry.second.used_at > patience(held); });

  if (!stamped_ || std::chrono::abs(now - swept_at_) < 1h) return;
  swept_at_ = now;
  stamped_since_ = std::max(stamped_since_, now - doubted - kStampedMemory);
  absl::erase_if(*stamped_, [&](const auto& entry) { return entry.second < stamped_since_; });
}

}  // namespace headcount
