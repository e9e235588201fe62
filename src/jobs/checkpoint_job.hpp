#pragma once

#include "jobs/site_jobs.hpp"

namespace headcount {

/// Saves each site's live state now and then, so that a start or a repair has only a short tail of the
/// journal to replay. For one thread at a time.
class CheckpointJob {
 public:
  /// The arguments must outlive this object.
  CheckpointJob(const Stores& stores, const Sites& sites)
      : stores_(stores), jobs_(sites, "saving a checkpoint") {}
  /// Saves every live state that is in memory, so that the next start has no tail to replay.
  ~CheckpointJob();

  /// Throws StoreError.
  void run();

 private:
  /// The last checkpoint of a site.
  struct Saved {
    std::weak_ptr<LiveState> generation;
    std::int64_t events = 0;
    Steady::time_point time;
    Steady::duration took{};
    /// The site's `kept_from` and `rewritten` at that time.
    std::pair<Instant, Position> under{kMinTime, 0};
  };

  void save_if_due(Site& site, Saved& saved, bool closing) const;

  const Stores& stores_;
  SiteJobs<Saved> jobs_;
};

/// Throws StoreError.
void save_checkpoint(const Stores& stores, const Site::State& site);

}  // namespace headcount
