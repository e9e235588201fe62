#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>
#include <vector>

#include "counting/figures.hpp"
#include "counting/hindsight_maker.hpp"
#include "counting/occupancy.hpp"
#include "counting/replay.hpp"

namespace headcount {

/// Counts a finite set of events, such as a file's, with no server and no store.
class Ledger {
 public:
  struct Report {
    /// For each window: the site, then every zone in the order of Occupancy::zones. If there are over a
    /// thousand undeclared zones, a window lists only the ones that were in use during it.
    std::vector<Bucket> buckets;
    /// One occupancy for each requested moment, in the order of the request.
    std::vector<Occupancy> occupancy;
    /// For each zone with sensor events, whether any of them can lower its count.
    std::map<std::string, bool> sees_exits;
  };

  /// A day that settles after `now` is not over.
  Ledger(SiteSettings settings, Instant now);

  const Rulebook& rulebook() const { return replay_.zones().rulebook(); }

  void reserve(std::size_t events) { replay_.reserve(events); }

  /// Events must come oldest first, each with its timestamp. Drops a duplicate and returns false for it. With
  /// `alone`, the caller promises that no other event equals this one.
  bool add(const Event& event, bool alone = false);

  /// Returns the window from the first event's period through the last event's. It is empty without events.
  Window periods_touched() const;

  /// Buckets stop at `now` or just after the last event, whichever is later, since no stay has expired
  /// in time that is still to come. Refuses a report of too many buckets.
  Result<Report> report(Window window, Step step, std::span<const Instant> moments) &&;

 private:
  void count(const Event& event);

  Replay replay_;
  Instant now_;
  HindsightMaker hindsight_;
  std::map<std::string, bool> sees_exits_;         ///< For each zone with sensor events.
  absl::flat_hash_set<Fingerprint> fingerprints_;  ///< The events of the latest instant.
  Window events_{kNever, kMinTime};
};

}  // namespace headcount
