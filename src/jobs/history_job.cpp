#include "jobs/history_job.hpp"

#include "sites/heads.hpp"

namespace headcount {

using namespace std::chrono_literals;

void HistoryJob::run(const std::stop_token& stop) {
  bool sound = true;
  for (bool busy = true; busy && !stop.stop_requested();) {
    busy = false;
    std::size_t sites = 0, changed = 0;
    sound = jobs_.try_each([&](Site& site, Progress& progress) {
      if (!is_this_nodes_job(stores_, site) || stop.stop_requested()) {
        progress.rollup.reset();
        progress.retention = {};
        return;
      }
      const Position position = site.state()->head.position;
      if (std::exchange(progress.seen, position) != position) progress.changed_at = Steady::now();
      ++sites;
      changed += progress.seen != progress.rolled_up;
      busy |= step(site, progress, stop);
    });
    sites_ = sites;
    changed_sites_ = changed;
  }
  if (!sound) throw StoreError("storing history fails for a site");
}

bool HistoryJob::is_due(const Progress& progress) const {
  const Steady::time_point now = Steady::now();
  const Steady::duration since = now - progress.ended;
  // Looking at the sites takes the same small share of the time, however many there are.
  if (progress.rolled_up == progress.seen)
    return since >= std::clamp<Steady::duration>(sites_ * 200ms, 2s, 1min);
  if (since < std::min<Steady::duration>(changed_sites_ * 100ms, 1min)) return false;
  // While events pour in, much of a rollup would be done again by the next. So rollups then take at most a
  // third of the time.
  return now - progress.changed_at >= kPeriod ||
         since >= std::max<Steady::duration>(1s, 2 * (progress.ended - progress.began));
}

bool HistoryJob::step(Site& site, Progress& progress, const std::stop_token& stop) {
  if (progress.rolled_up < site.state()->head.rewritten) progress.rollup.reset();
  if (!progress.rollup && is_due(progress)) {
    const SiteHead head = site.head_at(stores_.now());
    progress.rollup.emplace(stores_.journal, stores_.history, head, stores_.slicing);
    progress.rolled_up = head.position;
    progress.began = Steady::now();
  }
  if (progress.rollup && journal_lacks(stores_, site.state()->head, progress.rolled_up))
    progress.rollup.reset();
  if (progress.rollup) {
    try {
      if (ReplayBudget::Lease lease(*stores_.replay_budget, "history job", stop);
          progress.rollup->step(&lease))
        return true;
    } catch (const Cancelled&) {
      return false;
    }
    progress.rollup.reset();
    progress.ended = Steady::now();
  }
  // Retention never runs within a rollup, which goes by the head at its start.
  return !site.state()->behind && progress.retention.step(writer_, site);
}

}  // namespace headcount
