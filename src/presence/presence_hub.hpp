#pragma once

#include "base/scheduler.hpp"
#include "presence/site_presence.hpp"

namespace headcount {

/// Runs the SitePresence of each site that needs one on this node: where it has sockets or heartbeats, and on
/// the leader every site that has ever had a lease. Safe to use from any thread.
class PresenceHub {
 public:
  /// Ends the leases that ran out while the server was down. The arguments must outlive the hub. Throws
  /// StoreError.
  PresenceHub(Writer& writer, Sites& sites);
  /// Stores the departures that are still in their grace.
  ~PresenceHub();

  /// The scheduler must be destroyed first.
  void schedule_on(Scheduler& scheduler);

  std::shared_ptr<SitePresence> of(Site& site);

  /// From now on, a socket that closes does not end its person's visit, which a restart can then continue.
  void begin_shutdown() { stopping_ = true; }
  bool stopping() const { return stopping_; }

  /// Moves `last_seen` on to the last sign of life, for those who are inside by a lease.
  void update_last_seen(Site& site, std::span<Presence> people);

 private:
  struct Entry {
    std::shared_ptr<SitePresence> presence;
    std::atomic<bool> queued = false;
    std::atomic<Steady::time_point> last_used;
    Backoff backoff{std::chrono::milliseconds{200}};  ///< Only the step that runs uses it.
  };

  /// A site's wake-up may come after the hub has gone, and then finds this closed.
  struct Gate {
    SharedMutex mutex;
    bool open ABSL_GUARDED_BY(mutex) = true;
  };

  std::shared_ptr<Entry> entry_of(Site& site);
  std::vector<std::shared_ptr<Entry>> entries() const;
  void review_sites();
  void pulse();
  void queue(const std::shared_ptr<Entry>& entry);
  static void step(Entry& entry, bool closing);

  Writer& writer_;
  const Stores& stores_;
  Sites& sites_;
  NodeWatch nodes_{stores_};
  std::atomic<bool> stopping_ = false;
  mutable Mutex mutex_;
  std::map<SiteKey, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
  std::set<SiteKey> leased_ ABSL_GUARDED_BY(mutex_);
  std::map<SiteKey, Position> rewritten_;  ///< Only review_sites uses it.
  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
  ThreadPool pool_{"presence", 16};
};

}  // namespace headcount
