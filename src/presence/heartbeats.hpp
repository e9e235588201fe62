#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "counting/timer_queue.hpp"
#include "live/change_tracker.hpp"

namespace headcount {

/// One site's leases by heartbeat: what this node has heard, beside what the journal holds. It decides which
/// passes bring the two together, and has no I/O, clock or lock.
class Heartbeats {
 public:
  struct Beat {
    std::string zone_id, person_id;
    Lease lease;
    Instant heard;  ///< The last sign of life that this node knows of.
  };

  /// Notes a heartbeat of each id, and adds to `passes` what the journal lacks. Returns each pass's index in
  /// `ids`.
  std::vector<std::size_t> renew(const std::string& zone_id, std::span<const std::string> ids, Lease lease,
                                 Instant now, std::vector<Event>& passes);
  /// Notes what the journal has done with a lease by heartbeat.
  void note(const LeaseChange& change, Instant now);

  /// Returns some of the leases that have lapsed, unless another node has heard of them since. The caller
  /// must put each off, to be given it again if it still holds then.
  std::vector<Beat> take_due(Instant now);
  void put_off(const Beat& beat, Instant until);
  /// Returns an `in` for each lease that ended though this node had heard of it since.
  std::vector<Event> take_returns() { return std::exchange(returns_, {}); }

  /// Returns the last heartbeat that came to this node, or kMinTime.
  Instant heard(const std::string& zone_id, const std::string& person_id, Lease lease) const;
  /// Whether the journal has the lease open.
  bool holds(const Beat& beat) const;
  std::vector<Beat> all_heard() const;
  bool empty() const { return keys_.size() == 0; }

 private:
  struct State {
    Instant heard = kMinTime;
    Instant since = kMinTime;  ///< The time of its `in`, or kMinTime while the journal does not hold it.

    bool held() const { return since > kMinTime; }
  };

  Names::Index add(const std::string& key, const std::string& zone_id, Lease lease);
  void remove(Names::Index index);
  /// Overwrites `key` after its `prefix`.
  void prefetch_leases(std::string& key, std::size_t prefix, std::span<const std::string> ids) const;
  Beat beat_at(Names::Index index) const;
  /// Visits the other leases that hold the person in the zone.
  void each_other(const std::string& zone_id, const std::string& person_id, Lease lease,
                  const auto& visit) const;

  Names keys_;
  std::vector<State> states_;  ///< By key.
  TimerQueue timers_;
  /// For each zone, how many leases have each ttl. Nearly always there is one ttl.
  absl::flat_hash_map<std::string, std::map<std::chrono::milliseconds, std::size_t>> ttls_;
  std::vector<Event> returns_;
};

}  // namespace headcount
