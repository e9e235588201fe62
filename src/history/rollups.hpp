#pragma once

#include <cstdint>

#include "history/history_reader.hpp"

namespace headcount {

/// When slices are cut.
struct SlicePolicy {
  /// A slice ends at the first full hour by which it has this many events, so that a late event or an odd
  /// window costs a short replay. With many people inside it takes more, to pay for its snapshot.
  std::int64_t events = 50'000;
  /// Nothing newer than this is sliced, since most events that come late do so by seconds.
  Duration lag = std::chrono::seconds{5};

  std::int64_t budget(std::int64_t occupied) const { return std::max(events, occupied); }
  /// An hour that goes past this is cut at a full minute.
  std::int64_t most(std::int64_t occupied) const { return 4 * budget(occupied); }
  Instant sliceable_until(Instant now) const { return minute_of(now - lag); }
};

/// Brings a site's stored history up to one head, a step at a time.
class Rollup {
 public:
  /// site.clock is taken as now.
  Rollup(Journal& journal, const HistoryStore& store, SiteHead site, SlicePolicy policy);

  /// Stores one slice or one period's archive. False when nothing was left to do.
  bool step(ReplayBudget::Lease* lease = nullptr);

  /// Replays and stores the slice with this window, which starts where a stored one ends. False if the cursor
  /// has moved.
  bool store_slice(HistoryReader& past, Window window, bool idle);

 private:
  bool note_changes(HistoryReader& past);
  bool store_archive(HistoryReader& past);

  Journal& journal_;
  const HistoryStore& store_;
  SiteHead site_;
  SlicePolicy policy_;
  SharedHindsight hindsight_;  ///< One day's serves all of its slices.
};

/// Whether a Rollup would have a slice to store.
bool rollup_is_due(HistoryReader& past, const SlicePolicy& policy);

/// Whether the period is over, and its figures and snapshot are stored and up to date.
bool is_archived(HistoryReader& past, Window period);

}  // namespace headcount
