#pragma once

// Who may write to which site next. It has no threads, no I/O and no clock, so every decision of the Writer's
// can be tested by itself.
//
// A site has at most one *owner* at a time: a round of the group commit, or a task such as a change of
// settings. After a round, the site is *unpublished* until live state shows the record.

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "base/thread.hpp"
#include "ingest/submission.hpp"

namespace headcount {

/// One site's place in the WriteQueue. Only the queue changes it.
struct SiteQueue {
  std::deque<Submission> submissions;
  std::size_t events = 0;  ///< In `submissions`, each of which counts as at least one.
  bool tick_due = false;
  bool owned = false;
  bool listed = false;  ///< It is among those that the next round looks at.
  int unpublished = 0;
  int overlaps = 0;  ///< How many records in a row the next round could be validated beside.
  std::size_t events_for_overlap = 0;
  bool needs_published = false;  ///< Its first submission has to ask live state.
  int waiting_tasks = 0;
  bool round_is_next = false;  ///< A task had it last, and submissions waited.
  /// Set while another node has the site's lock.
  std::optional<Steady::time_point> refused_since;
  Steady::time_point waited_at;
};

class WriteQueue {
 public:
  /// Enough to make the cost of a sync or of Redis's pages small, and few enough to take milliseconds.
  static constexpr std::size_t kEventsPerCommit = 16'384;
  /// Past this many queued events, a site that has a commit's worth of them gets no more.
  static constexpr std::size_t kMostQueued = 1'000'000;

  /// Returns false, and leaves the submission as it was, if too many events wait.
  bool push(SiteQueue& site, Submission& submission);
  void request_tick(SiteQueue& site);

  // A round.

  /// Whether a round might find a site to take.
  bool has_work() const { return !listed_.empty(); }
  /// A commit costs as much as a dozen requests, so while many senders are at work a round waits briefly for
  /// nearly half of them, so that one half is in a commit while the other is on the network. With more than
  /// half,
  /// the two would take turns. A lone sender never waits, but for once when the others have gone.
  bool has_gathered() const { return 32 * submissions_ >= 15 * senders_ || events_ >= kEventsPerCommit / 16; }
  /// Makes the round the owner of every site that is ready, those that have waited longest first.
  std::vector<SiteQueue*> start_round();
  /// Takes the site's share of a commit that has so many sites. That is at least one submission, if it has
  /// any.
  std::vector<Submission> take_share(SiteQueue& site, std::size_t sites);
  /// Returns submissions that have to wait until the site is published.
  void put_back(SiteQueue& site, std::span<Submission> submissions);
  /// Ends a round's ownership of a site for which it has nothing to publish.
  void release(SiteQueue& site);
  /// When a site's next record may be validated and appended before its last is published.
  struct Overlap {
    int most_in_a_row = 0;
    std::size_t least_events = 0;  ///< That must be waiting.
  };
  /// Ends it for a site whose record is stored. A call of `published` follows.
  void release_to_publish(SiteQueue& site, Overlap overlap);
  void published(SiteQueue& site);

  // A task. Tasks and rounds take turns at a site, unless the task is `urgent`.

  static bool may_start_task(const SiteQueue& site, bool urgent) {
    return !site.owned && site.unpublished == 0 && (urgent || !site.round_is_next);
  }
  void start_task(SiteQueue& site);
  void end_task(SiteQueue& site);

  /// Whether no site has an owner or is unpublished.
  bool is_idle() const { return busy_ == 0; }

 private:
  bool is_ready(const SiteQueue& site) const;
  void list_if_ready(SiteQueue& site);

  std::vector<SiteQueue*> listed_;
  std::size_t submissions_ = 0, events_ = 0;
  std::size_t busy_ = 0;
  std::size_t senders_ = 0;  ///< A guess at how many are at work, from the sizes of recent rounds.
  std::size_t taken_ = 0, taken_before_ = 0;  ///< Submissions, by the last two rounds.
};

/// Which of a round's sites is worth a wait for its lock, if any. The others are taken only if they are free.
/// A wait holds up all the sites, so it is for when there is nothing else to do, or one is being starved.
std::optional<std::size_t> site_to_wait_for(std::span<SiteQueue* const> sites, Steady::time_point now);

}  // namespace headcount
