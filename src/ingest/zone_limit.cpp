#include "ingest/zone_limit.hpp"

#include "counting/limits.hpp"
#include "formats/ids.hpp"

namespace headcount {

bool ZoneLimit::is_over(const Event& event, Instant now) const {
  if (event.stamped) return false;
  const auto* pass = std::get_if<Pass>(&event.what);
  return (pass && pass->expires_at ? *pass->expires_at : event.timestamp + longest_ttl_) <= now;
}

bool ZoneLimit::needs_review(std::span<const Event> events, const SiteHead& head, Instant now) const {
  if (under_ != head.rulebook->epochs().back().settings) return true;
  // A door may name a second zone.
  if (in_use_.size() + 2 * events.size() <= kMaxZones) return false;
  absl::flat_hash_set<std::string_view> unknown;
  for (const Event& event : events) {
    if (!in_use_.contains(event.zone_id) && !is_over(event, now)) unknown.insert(event.zone_id);
  }
  return !unknown.empty() && in_use_.size() + unknown.size() > kMaxZones;
}

void ZoneLimit::review(std::span<const Event> events, const SiteHead& head, const LiveState& live,
                       Instant now) {
  under_ = head.rulebook->epochs().back().settings;
  longest_ttl_ = under_->longest_ttl();
  in_use_.clear();
  for (ZoneCount& zone : live.occupancy("", now).zones) {
    if (zone.count > 0 || under_->zones.contains(zone.zone_id)) in_use_.insert(std::move(zone.zone_id));
  }
  if (!needs_review(events, head, now)) return;

  // A backlog may open and close any number of rooms, and move people through any number of junk zones.
  Replay replay(head.rulebook);
  Instant stamp = now;
  for (Event event : events) {
    if (event.stamped) set_time(event, stamp += kMoment);
    replay.add(event);
  }
  replay.run_until(stamp + kMaxLead);
  for (const ZoneCount& zone : replay.occupancy("").zones) {
    if (zone.count == 0) finished_.insert(zone.zone_id);
  }
}

Result<void> ZoneLimit::take(const Event& event, Instant now) {
  if (in_use_.contains(event.zone_id) || finished_.contains(event.zone_id) || is_over(event, now)) return {};
  if (in_use_.size() >= kMaxZones) return refuse(too_many_zones());
  in_use_.insert(event.zone_id);
  return {};
}

Result<void> check_is_no_rule(const std::string& zone_id, const SiteSettings& settings) {
  if (!zone_id.ends_with('*') || !settings.zone_rules.contains(zone_id)) return {};
  return refuse("bad_value",
                fmt::format("{} is a rule and no zone; name one of its rooms, or ask for the rooms' parent",
                            in_quotes(zone_id)));
}

}  // namespace headcount
