#pragma once

// The group commit. Each site has a queue of its own, and a *round* commits all the sites that are ready:
//
//     lock the sites  ->  validate each site  ->  append all in one transaction  ->  publish each site
//     (1 round trip)      (no I/O, mostly)        (2 round trips, 1 sync)            (2 round trips to Redis)
//
// Each box, for each site, is a task of a HandoffExecutor. Normally one thread runs them all in order. If one
// site's task turns out to be slow, another thread goes on with the rest, and the slow site joins a later
// round. Work other than events, such as a change of settings, runs on its caller's thread and owns only its
// own site. So no site waits for another, except for the database's own lock during a transaction.

#include <absl/container/flat_hash_map.h>

#include "base/backoff.hpp"
#include "base/handoff_executor.hpp"
#include "ingest/site_writer.hpp"
#include "ingest/write_queue.hpp"

namespace headcount {

/// The only thing in this process that appends to the journal. Safe to use from any thread but its own.
class Writer {
  struct Slot;

 public:
  /// Loads every site into `sites`, and ends what ran out while the server was down. Throws StoreError.
  Writer(const Stores& stores, Sites& sites);
  /// Finishes all that is queued.
  ~Writer();

  const Stores& stores() const { return stores_; }

  void submit(Submission&& submission);
  /// The same, and returns what `done` would have been given.
  Result<Receipt> submit_and_wait(Submission submission);

  /// Calls `work` with the site's SiteWriter, on this thread and under the site's write lock, and returns its
  /// result. The site's events wait meanwhile, so long work belongs in `rebuild`. `work` must not call `run`.
  /// An `urgent` one does not let queued events go first. Throws StoreError, also for a deleted site.
  auto run(Site& site, const auto& work, bool urgent = false) {
    const Task task(*this, site, urgent);
    return work(task.writer());
  }

  /// Returns false if the site turns out to exist; it is then among the sites. Throws StoreError.
  bool create_site(const std::string& id, const SiteSettings& settings);

  /// A job for every kTickPeriod: queues a record for each site at which a stay has run out, and follows the
  /// clock if that has been set. For one thread at a time.
  void tick();
  /// Deadlines this close together share a record, so that expiry cannot take up the disk's every sync.
  static constexpr std::chrono::milliseconds kTickPeriod{20};
  /// Takes the present time as true. See confirm_clock. Throws StoreError.
  void confirm_present_time();
  /// The time that the site has reached in this process.
  Instant clock_of(Site& site);

  /// Returns when nothing is queued or under way.
  void wait_until_idle();

  /// What became of each device's events since the last call.
  DeviceCounts take_device_counts();
  /// Whether the last append failed, or the next would be refused for the clock.
  bool failing() const { return appender_.failing() || !stores_.clock.agrees(); }

 private:
  /// Owns a site for `run`.
  class Task {
   public:
    Task(Writer& writer, Site& site, bool urgent);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task() { end(); }

    SiteWriter& writer() const;

   private:
    void end();

    Writer& writer_;
    Slot* slot_;
    Position began_at_ = 0;
  };
  struct Round;

  Slot& slot_of(Site& site) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  /// Posts a round, unless one is under way or there is nothing for it to do.
  void schedule() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The steps of a round.
  bool may_overlap_publishing();
  void start_round();
  void lock_sites(Round& round);
  void validate(Slot& slot, const Round& round);
  void append();
  void start_publishing(Slot& slot, SiteBatch batch);
  void publish(Slot& slot);
  /// Ends the round's ownership of a site for which it has nothing to publish.
  void release(Slot& slot);
  void note_finished(Slot& slot) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void unlock_finished_sites();
  /// Passes submissions for a deleted site on to the site that has its id now, or refuses them.
  void redirect(std::vector<Submission> submissions);
  std::shared_ptr<Site> find_in_journal(const std::string& id);

  /// Takes sites back that are ahead of a clock which has been set. No event is stamped before that.
  void follow_clock_if_set();
  Instant due_time(const Site& site) const;
  void trim_idle_sites();

  const Stores& stores_;
  Sites& sites_;
  Appender appender_{stores_};

  Mutex mutex_;
  std::condition_variable gathered_, released_;
  WriteQueue queue_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<const Site*, std::unique_ptr<Slot>> slots_ ABSL_GUARDED_BY(mutex_);
  bool in_round_ ABSL_GUARDED_BY(mutex_) = false;
  std::size_t last_round_sites_ ABSL_GUARDED_BY(mutex_) = 0;
  bool gathering_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Slot*> validated_ ABSL_GUARDED_BY(mutex_);
  /// The sites that are done with but still locked, by the connection epoch of their locks.
  std::map<std::int64_t, std::vector<SiteKey>> to_unlock_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::pair<SiteKey, Position>> to_announce_ ABSL_GUARDED_BY(mutex_);
  Instant next_tick_ ABSL_GUARDED_BY(mutex_) = kMinTime;

  Mutex clock_mutex_;
  std::atomic<Instant> last_second_ = kMinTime;  ///< When `tick` last did its work of every second.
  /// A site may be ahead of the clock, which may also have gone back while the server was down.
  bool clock_went_back_ ABSL_GUARDED_BY(clock_mutex_) = true;
  Backoff clock_backoff_ ABSL_GUARDED_BY(clock_mutex_){std::chrono::seconds{1}};

  HandoffExecutor executor_;
};

}  // namespace headcount
