#pragma once

#include "base/scheduler.hpp"
#include "jobs/absence_job.hpp"
#include "jobs/checkpoint_job.hpp"
#include "jobs/clock_check.hpp"
#include "jobs/history_job.hpp"
#include "jobs/punch_job.hpp"
#include "jobs/silences.hpp"

namespace headcount {

/// The background work that every server does for its sites. Each job is safe to repeat, so one that fails is
/// only tried again later. Of several nodes, the leader does most of them.
class SiteUpkeep {
 public:
  /// The arguments must outlive this object.
  SiteUpkeep(Sites& sites, Writer& writer)
      : stores_(writer.stores()), sites_(sites), writer_(writer), history_(sites, writer) {}
  /// Stores the devices' last counts, and the last checkpoints.
  ~SiteUpkeep();

  /// The scheduler must be destroyed first.
  void schedule_on(Scheduler& scheduler);

 private:
  void recount_late_sensors();
  /// `last` is the time of the site's last reconciliation, once that is known.
  void reconcile_if_due(Site& site, std::optional<Instant>& last);
  void store_device_counts();
  void adopt_edits();
  void clean_up(const std::stop_token& stop);

  const Stores& stores_;
  Sites& sites_;
  Writer& writer_;

  HistoryJob history_;
  CheckpointJob checkpoints_{stores_, sites_};
  ClockCheck clock_check_{stores_, sites_};
  Silences silences_{stores_, sites_};
  AbsenceJob absences_{stores_, sites_};
  PunchJob punches_{sites_, writer_};
  /// Since when the site's sensors have been stale.
  SiteJobs<std::optional<Steady::time_point>> late_sensors_{sites_, "recounting its sensors"};
  SiteJobs<std::optional<Instant>> reconciliations_{sites_, "reconciling"};
  SiteJobs<std::monostate> roster_edits_{sites_, "taking in edits of its roster"};
  SiteJobs<std::monostate> tombstones_{sites_, "dropping what erasures no longer need"};
  DeviceCounts unstored_;
  Steady::time_point next_clean_up_;
};

}  // namespace headcount
