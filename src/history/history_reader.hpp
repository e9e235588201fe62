#pragma once

#include <functional>
#include <memory>
#include <span>

#include "counting/replay.hpp"
#include "history/replay_budget.hpp"
#include "storage/history_store.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Stored history was found damaged, and was dropped from there on. Another HistoryReader does without it.
class HistoryDropped : public StoreError {
 public:
  using StoreError::StoreError;
};

/// What was asked takes events that a site's retention has deleted.
class BeyondRetention : public std::runtime_error {
 public:
  explicit BeyondRetention(const SiteHead& site);
};

/// Drops the slices that end after `from`, for a Rollup to store again.
void drop_history(const HistoryStore& store, SiteKey site, Instant from);

/// A site's past as of one position in its journal: the stored history as far as it is up to date, and
/// replays for the rest. Nothing that happens after it is made shows. For one thread, and a short life.
class HistoryReader {
 public:
  /// Calls `head` with the history's cursor once that is pinned, so that it can give one that is not
  /// behind it.
  HistoryReader(Journal& journal, const HistoryStore& store, SiteKey key,
                const std::function<SiteHead(Position)>& head);

  const SiteHead& site() const { return site_; }
  const Rulebook& rulebook() const { return *site_.rulebook; }
  Journal& journal() { return journal_; }
  HistoryView& history() { return *view_; }

  /// The stored slices that end by this time are up to date.
  Instant settled_until() const { return settled_until_; }
  /// Where the stored slices end.
  Instant stored_until() const { return stored_until_; }

  /// The time of the last snapshot that is up to date and not after `time`.
  Instant opening_time(Instant time);
  /// The snapshot at an opening time, or at the end of any stored slice. Throws BeyondRetention, as
  /// does whatever replays from it.
  Snapshot snapshot_at(Instant time);

  /// Treats the stored history from `time` on as out of date.
  void distrust_from(Instant time) { settled_until_ = opening_time(std::max(time, site_.kept_from)); }

  /// From now on it shows the site as a change that is not stored yet will leave it. Each argument may be
  /// null, and must otherwise outlive the reader. `erased` is renamed in the snapshots that are read.
  void assume(SharedRulebook rulebook, const Rewrite* rewrite, const Pseudonym* erased);
  /// From now on its replays wait for their memory, and throw Cancelled. The lease may be null.
  void charge_to(ReplayBudget::Lease* lease) { lease_ = lease; }
  /// Waits until the query may hold this many bytes. Throws Cancelled, also if it needs no more than it has.
  void reserve(std::size_t bytes) const {
    if (lease_) lease_->grow_to(bytes);
  }
  /// Makes replays quicker by leaving out known people.
  void sensors_only() { among_ = Among::sensors; }

  /// A replay that has applied everything before `time`.
  std::unique_ptr<Replay> replay_until(Instant time);

  /// Returns a replay from the snapshot at `from`, whose counts before `to` hindsight revises.
  std::unique_ptr<Replay> revised_replay(Instant from, Instant to);
  /// Returns the revisions from the snapshot's time until `to`.
  SharedHindsight hindsight_for(const Snapshot& opening, Instant to);
  /// The last hindsight that was made. Another reader of the same head may start with it.
  SharedHindsight& hindsight() { return hindsight_; }
  /// From now on its figures are those that were known at `time`, which must not be after the site's clock.
  void go_back_to(Instant time);

  /// Runs the replay until each of the ascending `stops` in turn, feeding it from the journal, and calls
  /// `at_stop` there. `tag_of` picks the events whose effects its observers are to hear.
  void play(Replay& replay, std::span<const Instant> stops, const std::function<void()>& at_stop = nullptr,
            const std::function<Tag(const Event&)>& tag_of = nullptr);

  /// Runs `read` on what is stored for the time from `from` on. If that is damaged, throws HistoryDropped.
  void read_stored(Instant from, const std::function<void()>& read);

  /// Whether the minutes that overlap the window hold more than `most` events.
  bool more_events_than(std::int64_t most, Window window);

 private:
  /// Returns null unless one slice that is up to date holds the window.
  SharedHindsight stored_hindsight(Window window);
  void make_hindsight(const Snapshot& opening, Instant to);

  Journal& journal_;
  const HistoryStore& store_;
  std::unique_ptr<HistoryView> view_;
  Position cursor_;
  SiteHead site_;
  Instant stored_until_;
  Instant settled_until_;
  Instant known_until_;  ///< Hindsight uses the events before this.
  SharedHindsight hindsight_;
  Among among_ = Among::all;
  const Pseudonym* erased_ = nullptr;
  ReplayBudget::Lease* lease_ = nullptr;
};

}  // namespace headcount
