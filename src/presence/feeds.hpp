#pragma once

#include <map>

#include "base/scheduler.hpp"
#include "presence/feed_pages.hpp"
#include "presence/feed_writer.hpp"

namespace headcount {

/// Serves the sites' feeds of changes. The leader writes them, and every node reads them from the database.
/// Safe to use from any thread.
class Feeds {
 public:
  /// The arguments must outlive this object.
  Feeds(const Stores& stores, Sites& sites) : stores_(stores), sites_(sites) {}
  ~Feeds();

  /// The scheduler must be destroyed first.
  void schedule_on(Scheduler& scheduler);

  /// Returns a page, and gives the site a feed if it has none. It waits for the feed to show the site's head,
  /// unless the page is full, and refuses with "unavailable" if that takes longer than `patience`. Throws
  /// StoreError and DamagedData.
  Result<FeedPage> read(Site& site, const FeedQuery& query, Steady::duration patience,
                        const std::stop_token& stop = {});
  /// Returns what the feed has now, or nothing while it is being built.
  std::optional<Result<FeedPage>> read_now(Site& site, const FeedQuery& query);

  /// Whether the feed has more chunks than it had at `seen`, or has started again, as far as this node knows.
  bool has_moved(SiteKey site, const FeedHead& seen) const;
  /// Calls `wake` once, from any thread, when has_moved is true. `owner` has at most one such call waiting,
  /// and withdraws it with stop_waiting.
  void wait_for_change(const void* owner, SiteKey site, const FeedHead& seen, std::function<void()> wake);
  void stop_waiting(const void* owner, SiteKey site);

 private:
  /// The work on one site's feed.
  struct Job {
    Job(std::shared_ptr<Site> of);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { --site->watchers(); }

    std::shared_ptr<Site> site;
    std::atomic<bool> queued = false;
    std::atomic<Position> position = FeedHead::kUnbuilt;
    std::atomic<Steady::time_point> due;  ///< When to run though the site has not changed.
    // Only the task that runs uses these.
    std::unique_ptr<FeedWriter> writer;
    Backoff backoff;
  };
  struct Known {
    FeedHead head;
    absl::flat_hash_map<const void*, std::function<void()>> waiting;
  };

  void poll();
  void run_due_jobs();
  /// Starts the site's job if it is this node's, and has it run soon.
  void hurry(Site& site);
  void queue(const std::shared_ptr<Job>& job);
  void run(const std::shared_ptr<Job>& job);
  void note(SiteKey site, const FeedHead& head);
  bool writes(const Site& site) const;

  const Stores& stores_;
  Sites& sites_;
  mutable Mutex mutex_;
  std::map<SiteKey, std::shared_ptr<Job>> jobs_ ABSL_GUARDED_BY(mutex_);
  std::map<SiteKey, Known> known_ ABSL_GUARDED_BY(mutex_);
  std::stop_source stop_;
  ThreadPool pool_{"feeds", 8};
};

}  // namespace headcount
