#include "live/live_state.hpp"

#include "live/site_state.hpp"

namespace headcount {

bool LiveState::diverges_from(const SiteHead& head) const {
  const ReaderLock lock(shown_mutex_);
  return position_ == head.position && checksum_ && checksum_ != head.checksum;
}

Occupancy LiveState::occupancy(std::string_view zone_id, Instant now) const {
  const ReaderLock lock(shown_mutex_);
  Occupancy occupancy = shown_.occupancy(zone_id, now);
  occupancy.version = position_;
  occupancy.stale = sensors_stale_from().has_value();
  return occupancy;
}

std::int64_t LiveState::count(std::string_view zone_id) const {
  const ReaderLock lock(shown_mutex_);
  return shown_.count(zone_id);
}

std::size_t LiveState::zones() const {
  const ReaderLock lock(shown_mutex_);
  return shown_.zones.end();
}

ZoneActivity LiveState::activity() const {
  const ReaderLock lock(shown_mutex_);
  return shown_.activity();
}

std::optional<Instant> LiveState::sensors_stale_from() const {
  const Instant from = sensors_stale_from_;
  return from == kNever ? std::nullopt : std::optional(from);
}

std::map<std::string, std::int64_t> LiveState::sensor_counts() const {
  const ReaderLock lock(shown_mutex_);
  std::map<std::string, std::int64_t> counts;
  for (ZoneIndex zone = 0; zone < shown_.zones.end(); ++zone) {
    if (shown_.counts.sensor(zone) > 0) counts[shown_.zones.id(zone)] = shown_.counts.sensor(zone);
  }
  return counts;
}

std::map<std::string, std::shared_ptr<const Basis>> LiveState::bases() const {
  const ReaderLock lock(shown_mutex_);
  std::map<std::string, std::shared_ptr<const Basis>> bases;
  for (ZoneIndex zone = 0; shown_.counts.has_sensors() && zone < shown_.zones.end(); ++zone) {
    if (const auto& basis = shown_.counts.estimate(zone).basis) bases[shown_.zones.id(zone)] = basis;
  }
  return bases;
}

bool LiveState::apply(Advance advance, std::span<const Event> events, const Backlog& backlog) {
  for (const Update step = start_update(advance, events, backlog);;) {
    if (const std::optional<bool> applied = step()) return *applied;
  }
}

void LiveState::show(SiteState& state, Position position, const Elsewhere& elsewhere) {
  const WriterLock lock(shown_mutex_);
  state.copy_changes_to(shown_, rulebook_);
  checksum_ = elsewhere.checksum;
  quiet_until_ = std::min(state.quiet_until(), elsewhere.due);
  sensors_stale_from_ = state.sensors_stale_from().value_or(kNever);
  size_ = state.people().records().size() + elsewhere.people + state.size_of_sensors();
  position_ = position;
  ++revision_;
}

void LiveState::show_rulebook(const SharedRulebook& rulebook) {
  const WriterLock lock(shown_mutex_);
  shown_.zones.use(rulebook_ = rulebook);
}

}  // namespace headcount
