#pragma once

#include "base/thread.hpp"
#include "jobs/site_jobs.hpp"

namespace headcount {

/// Tells the webhooks that ask for it who is absent and which registers are not taken, and retracts what no
/// longer holds. For one thread at a time.
class AbsenceJob {
 public:
  /// What was told can be retracted for this long.
  static constexpr std::chrono::days kMemory{14};

  /// The arguments must outlive this object.
  AbsenceJob(const Stores& stores, const Sites& sites)
      : stores_(stores), jobs_(sites, "looking for absences") {}

  /// Throws StoreError.
  void run(const std::stop_token& stop);

 private:
  /// Looks at the lessons that started within `reach` of now.
  void review(Site& site, Duration reach, const std::stop_token& stop) const;

  const Stores& stores_;
  SiteJobs<Steady::time_point> jobs_;  ///< When the site's older lessons are next looked at.
  Steady::time_point next_run_;
};

}  // namespace headcount
