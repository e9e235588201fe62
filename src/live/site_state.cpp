#include "live/site_state.hpp"

#include <absl/cleanup/cleanup.h>
#include <utility>

#include "counting/limits.hpp"

namespace headcount {

void SiteState::advance(Instant clock, std::span<const Event> events, const Backlog& backlog,
                        const auto& touched) {
  zones_.clock = std::max(zones_.clock, clock);
  std::vector<ZoneIndex> where;
  where.reserve(events.size());
  for (const Event& event : events) {
    // Another thread wrote them, and this is the first look.
    if (constexpr std::size_t kAhead = 8; where.size() + kAhead < events.size())
      prefetch(events[where.size() + kAhead]);
    where.push_back(zones_.zones.intern(event.zone_id));
  }
  // People first: that can fail and be repeated, and a reading must be taken only once.
  people_.apply(events, where, zones_.clock, backlog);
  sensors_.apply(events, zones_.clock);
  for (const Event& event : events) {
    const auto* pass = std::get_if<Pass>(&event.what);
    const bool ran_out = pass && pass->expires_at && *pass->expires_at <= zones_.clock;
    const ZoneIndex zone = where[&event - events.data()];
    zones_.note_activity(zone, ran_out ? *pass->expires_at : event.timestamp);
    note_change(zone);
    touched(zone);
  }
  zones_.counts.take_touched([&](ZoneIndex zone) {
    const std::int64_t count = zones_.counts.count(zone);
    if (std::exchange(slot(zones_.seen, zone).count, count) != count)
      zones_.note_activity(zone, zones_.clock);
    note_change(zone);
    touched(zone);
  });
}

SiteState::SiteState(const SharedRulebook& rulebook, const Snapshot& opening, Instant clock)
    : zones_(rulebook) {
  people_.open(opening);
  sensors_.open(opening);
  advance(clock);
}

SiteState::SiteState(const SharedRulebook& rulebook, std::string_view summary) : zones_(rulebook) {
  ByteReader in(summary);
  zones_.clock = in.instant();
  people_.read_summary(in);
  sensors_.read(in);
  read_zones(in);
}

std::string SiteState::summary() const {
  ByteWriter out;
  out.instant(zones_.clock);
  people_.write_summary(out, nullptr);
  sensors_.write(out);
  // Zones that events once named must not pile up.
  const std::vector<bool> listed = zones_.listed_zones(zones_.clock);
  for (ZoneIndex zone = 0; zone < zones_.seen.size(); ++zone) {
    if (listed[zone]) write_zone(out, zone);
  }
  return out.take();
}

std::string SiteState::checkpoint(Position position) const {
  CheckpointWriter out(position, summary());
  people_.each_packed([&](const PackedPerson& person) { out.add(person); });
  return std::move(out).finish();
}

std::unique_ptr<SiteState> SiteState::restored(const SharedRulebook& rulebook, const Checkpoint& checkpoint) {
  auto state = std::make_unique<SiteState>(rulebook, checkpoint.summary);
  checkpoint.each_person(
      [&](const PackedPerson& person) { state->people_.take_in(person.id, person.moves); });
  state->advance(state->clock());
  return state;
}

// A copy costs about a microsecond for each person and zone. Both conditions keep that a small share of the
// time.
bool SiteState::has_many_finished_zones() {
  constexpr std::size_t kFew = 2'000;
  const SiteSettings& settings = zones().rulebook().settings();
  const std::size_t known = zones().end(), people = people_.records().size();
  if (known <= kFew + settings.zones.size()) return false;
  if (known > 2 * std::max(zones_kept_, settings.zones.size()) + 5 * kFew + people / 4) return true;
  const Duration pause = std::chrono::seconds{20} + static_cast<std::int64_t>(known + people) * Duration{20};
  if (settings.zone_rules.empty() || clock() < zones_reviewed_ + pause) return false;
  zones_reviewed_ = clock();
  return known > kFew + 2 * (settings.zones.size() + std::ranges::count(zones_.listed_zones(clock()), true));
}

void SiteState::drop_finished_zones(std::unique_ptr<SiteState>& state) {
  if (state->people_.has_doubts() || !state->has_many_finished_zones()) return;
  auto fresh = std::make_unique<SiteState>(state->zones().shared_rulebook(), state->summary());
  state->people_.each_packed(
      [&](const PackedPerson& person) { fresh->people_.take_in(person.id, person.moves); });
  fresh->zones_kept_ = fresh->zones().end();
  fresh->zones_reviewed_ = fresh->clock();
  state = std::move(fresh);
}

void SiteState::advance_noting(Touched& touched, Instant clock, std::span<const Event> events,
                               const Backlog& backlog) {
  people_.note_changes_in(&touched.people);
  const absl::Cleanup stop = [&] { people_.note_changes_in(nullptr); };
  advance(clock, events, backlog, [&](ZoneIndex zone) { touched.zones.push_back(zone); });
}

void SiteState::write_zone(ByteWriter& out, ZoneIndex zone) const {
  out.text(zones_.zones.id(zone));
  out.integer(zones_.counts.identified(zone));
  out.instant(zones_.seen[zone].active_at);
}

/// To the end of `in`.
void SiteState::read_zones(ByteReader& in) {
  while (!in.done()) {
    const ZoneIndex zone = zones_.zones.intern(in.text());
    zones_.counts.add_identified(zones_.zones.today(), zone, in.integer() - zones_.counts.identified(zone));
    slot(zones_.seen, zone).active_at = in.instant();
  }
  sensors_.apply({}, zones_.clock);
  zones_.counts.take_touched([&](ZoneIndex zone) {
    slot(zones_.seen, zone).count = zones_.counts.count(zone);
    note_change(zone);
  });
}

void SiteState::advance(Instant clock, std::span<const Event> events, const Backlog& backlog) {
  advance(clock, events, backlog, [](ZoneIndex) {});
}

std::string SiteState::step(Instant clock, std::span<const Event> events, const Backlog& backlog) {
  absl::flat_hash_set<ZoneIndex> touched;
  advance(clock, events, backlog, [&](ZoneIndex zone) { touched.insert(zone); });

  absl::flat_hash_set<ZoneIndex> called;
  for (const Event& event : events) {
    if (std::holds_alternative<RollCall>(event.what)) called.insert(zones_.zones.intern(event.zone_id));
  }
  ByteWriter out;
  out.instant(zones_.clock);
  people_.write_summary(out, &called);
  for (const Event& event : events) {
    if (!event.from_sensor()) continue;
    out.flag(true);
    out.text(event.zone_id);
    write_reading(out, reading_of(event));
  }
  out.flag(false);
  for (const ZoneIndex zone : touched) write_zone(out, zone);
  return out.take();
}

void SiteState::follow(std::string_view step) {
  ByteReader in(step);
  zones_.clock = std::max(zones_.clock, in.instant());
  people_.read_summary(in);
  while (in.flag()) {
    const ZoneIndex zone = zones_.zones.intern(in.text());
    sensors_.add(zone, read_reading(in));
  }
  read_zones(in);
}

bool SiteState::changes_by(Instant now) {
  zones_.clock = std::max(zones_.clock, now);
  return people_.changes_by(zones_.clock) || sensors_.changes_by(zones_.clock);
}

std::string SiteState::sensors() const {
  ByteWriter out;
  sensors_.write(out);
  return out.take();
}

void SiteState::set_sensors(std::string_view sensors) {
  ByteReader in(sensors);
  sensors_.read(in);
  advance(zones_.clock);
}

std::size_t SiteState::size_of_sensors() const {
  constexpr std::size_t kReadingsOfASensor = 400;
  return sensors_.size() * kReadingsOfASensor;
}

void SiteState::note_change(ZoneIndex zone) {
  if (!all_changed_ && !std::exchange(slot(is_changed_, zone), 1)) changed_.push_back(zone);
}

void SiteState::copy_changes_to(ZoneCounts& copy, const SharedRulebook& rulebook) {
  if (std::exchange(all_changed_, false)) {
    copy = ZoneCounts(rulebook);
    for (ZoneIndex zone = 0; zone < zones_.zones.end(); ++zone) copy.copy_zone(zones_, zone);
  }
  for (const ZoneIndex zone : changed_) {
    copy.copy_zone(zones_, zone);
    is_changed_[zone] = 0;
  }
  changed_.clear();
  copy.clock = zones_.clock;
}

void SiteState::set_activity(const ZoneActivity& activity) {
  all_changed_ = true;
  for (ZoneCounts::Seen& seen : zones_.seen) seen.active_at = kMinTime;
  for (const auto& [zone_id, time] : activity)
    zones_.note_activity(zones_.zones.intern(zone_id), std::min(time, zones_.clock));
}

}  // namespace headcount
