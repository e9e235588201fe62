#include "live/sensor_counts.hpp"

namespace headcount {
namespace {

constexpr std::chrono::minutes kFinishedRoomsKept{10};

}  // namespace

void SensorCounts::open(const Snapshot& snapshot) {
  const Replay opening(zones_.shared_rulebook(), {.at = snapshot.at, .sensors = snapshot.sensors});
  from_ = opening.time();
  for (ZoneIndex theirs = 0; theirs < opening.sensors().size(); ++theirs) {
    if (opening.sensors()[theirs].blank()) continue;
    const ZoneIndex zone = zones_.intern(opening.zones().id(theirs));
    Sensor sensor = opening.sensors()[theirs];
    sensor.advance(from_, zone, zones_);
    sensors_.try_emplace(zone, std::move(sensor), from_);
    timers_.schedule(zone, kMinTime);
  }
}

void SensorCounts::add(ZoneIndex zone, Reading reading) {
  const Instant time = reading.time;
  if (sensors_.try_emplace(zone, Sensor{}, from_).first->second.add(std::move(reading))) {
    timers_.schedule(zone, kMinTime);
  } else {
    stale_from_ = std::min(stale_from_.value_or(kNever), time);
  }
}

void SensorCounts::apply(std::span<const Event> events, Instant now) {
  now_ = now;
  for (const Event& event : events) {
    if (event.from_sensor()) add(zones_.intern(event.zone_id), reading_of(event));
  }
  while (const auto zone = timers_.take(now)) {
    const auto [estimate, good_until] = sensors_.at(*zone).at(now, *zone, zones_);
    counts_.set_sensor(zones_.today(), *zone, estimate);
    timers_.schedule(*zone, good_until);
  }
}

bool SensorCounts::changes_by(Instant now) {
  while (const auto zone = timers_.take(now)) {
    const auto [estimate, good_until] = sensors_.at(*zone).at(now, *zone, zones_);
    const bool changes = !estimate.looks_like(counts_.estimate(*zone));
    timers_.schedule(*zone, changes ? now : good_until);
    if (changes) return true;
  }
  return false;
}

void SensorCounts::write(ByteWriter& out) const {
  // By the readings and not by the clock alone, since a recount or a backlog is still to bring later ones.
  Instant latest = kMinTime;
  for (const auto& [zone, recent] : sensors_) latest = std::max(latest, recent.latest());
  const Instant horizon = std::min(latest, now_) - kFinishedRoomsKept;
  std::optional<Zones> rooms;  // Several threads may write at once, and so must leave zones_ unchanged.
  std::vector<ZoneIndex> kept;
  for (const auto& [zone, recent] : sensors_) {
    if (zones_.today()[zone].rule) {
      if (!rooms) rooms.emplace(zones_.shared_rulebook());
      if (recent.is_blank_from(horizon, rooms->intern(zones_.id(zone)), *rooms)) continue;
    }
    kept.push_back(zone);
  }

  out.instant(kept.size() < sensors_.size() ? std::max(from_, horizon) : from_);
  out.instant(stale_from_.value_or(kNever));
  out.number(kept.size());
  for (const ZoneIndex zone : kept) {
    out.text(zones_.id(zone));
    sensors_.at(zone).write(out);
  }
}

void SensorCounts::read(ByteReader& in) {
  from_ = in.instant();
  const Instant stale_from = in.instant();
  stale_from_ = stale_from == kNever ? std::nullopt : std::optional(stale_from);
  for (auto& [zone, recent] : sensors_) recent = RecentReadings({}, from_);
  for (std::size_t left = in.length(); left > 0; --left) {
    const ZoneIndex zone = zones_.intern(in.text());
    sensors_.insert_or_assign(zone, RecentReadings::read(in, zone, zones_));
  }
  for (const auto& [zone, recent] : sensors_) timers_.schedule(zone, kMinTime);
}

}  // namespace headcount
