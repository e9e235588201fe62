#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>
#include <string>

#include "sites/site.hpp"

namespace headcount {

/// Limits a site to kMaxZones zones in use at once, meaning declared or with someone inside. Not thread-safe.
///
/// It counts every zone that a recent event has named. Only when that count reaches the limit does it check
/// which zones are really in use.
class ZoneLimit {
 public:
  /// Whether `review` has to come before these events are taken.
  bool needs_review(std::span<const Event> events, const SiteHead& head, Instant now) const;
  /// Finds the zones that are in use, and the zones that these events would leave empty. `live` must show
  /// every event that has been accepted so far.
  void review(std::span<const Event> events, const SiteHead& head, const LiveState& live, Instant now);
  /// Call this after the last of the events that `review` was given.
  void finish() { finished_ = {}; }

  /// Returns the site's longest TTL as of the last review.
  Duration longest_ttl() const { return longest_ttl_; }

  /// Counts the event's zone, or refuses the event if the zone would exceed the limit.
  Result<void> take(const Event& event, Instant now);
  /// Counts the zone of an event that another node has taken.
  void note(const Event& event) { in_use_.insert(event.zone_id); }
  /// Forces a review, because other nodes have accepted events that `note` was not told of.
  void forget() { under_.reset(); }

 private:
  /// Whether the event can keep nobody in its zone any longer.
  bool is_over(const Event& event, Instant now) const;

  absl::flat_hash_set<std::string> in_use_;
  absl::flat_hash_set<std::string> finished_;
  std::shared_ptr<const SiteSettings> under_;
  Duration longest_ttl_{};
};

/// Refuses a rule such as `match-*` where a zone is meant.
Result<void> check_is_no_rule(const std::string& zone_id, const SiteSettings& settings);

}  // namespace headcount
