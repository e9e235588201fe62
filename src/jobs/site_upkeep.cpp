#include "jobs/site_upkeep.hpp"

#include <set>

#include "ingest/edits/amendments.hpp"
#include "ingest/edits/erase.hpp"
#include "jobs/reconcile.hpp"

namespace headcount {

using namespace std::chrono_literals;

void SiteUpkeep::schedule_on(Scheduler& scheduler) {
  const auto every = [&](Steady::duration period, const char* name, auto run) {
    scheduler.every(period, name, [run](const std::stop_token&) { run(); });
  };
  every(Writer::kTickPeriod, "expiry", [this] { writer_.tick(); });
  every(50ms, "wal_checkpoint", [this] { stores_.database.checkpoint_log(); });
  every(1s, "block_buffer", [this] { stores_.database.file_idle_buffer(); });
  every(100ms, "late_sensors", [this] { recount_late_sensors(); });
  every(100ms, "checkpoints", [this] { checkpoints_.run(); });
  every(1s, "clock", [this] { clock_check_.run(); });
  every(1s, "device_stats", [this] {
    store_device_counts();
    silences_.review();
  });
  every(250ms, "roster_edits", [this] { adopt_edits(); });
  every(1s, "punches", [this] { punches_.run(); });
  every(250ms, "tombstones", [this] {
    if (!stores_.leads() || writer_.failing()) return;
    tombstones_.run_each([this](Site& site, std::monostate) { sweep_tombstones(stores_, writer_, site); });
  });
  every(250ms, "reconciliation", [this] {
    reconciliations_.run_each(
        [this](Site& site, std::optional<Instant>& last) { reconcile_if_due(site, last); });
  });
  scheduler.every(HistoryJob::kPeriod, "history",
                  [this](const std::stop_token& stop) { history_.run(stop); });
  scheduler.every(1s, "absences", [this](const std::stop_token& stop) { absences_.run(stop); });
  scheduler.every(250ms, "clean_up", [this](const std::stop_token& stop) { clean_up(stop); });
}

SiteUpkeep::~SiteUpkeep() {
  try {
    store_device_counts();
  } catch (const StoreError& error) {
    log::warn(fmt::format("the devices' last counts are not stored: {}", error.what()));
  }
}

void SiteUpkeep::recount_late_sensors() {
  late_sensors_.run_each([&](Site& site, std::optional<Steady::time_point>& since) {
    const Site::SharedState state = site.state();
    if (!state->live->sensors_stale_from() || state->fault || !stores_.clock.agrees()) return since.reset();
    since = since.value_or(Steady::now());
    // Other nodes do it too if it lasts, since their copy of the summary may have dropped a reading that the
    // leader's took.
    if (stores_.leads() || Steady::now() - *since > 1s) refresh_sensors(writer_, site);
  });
}

void SiteUpkeep::reconcile_if_due(Site& site, std::optional<Instant>& last) {
  const SiteHead head = site.head_at(stores_.now());
  const Epoch& epoch = head.rulebook->epochs().back();
  const std::vector<TimeOfDay>& times = epoch.settings->reconcile_at;
  // The clock has been set back, so the store is to be asked again.
  if (last > head.clock) last.reset();
  const auto due = [&] { return head.clock >= epoch.calendar.between(times, *last).to; };
  if (times.empty() || !is_this_nodes_job(stores_, site) || site.state()->fault || (last && !due())) return;
  // The store decides: a run that fell due while the server was down is made up for, and another node's is
  // not repeated.
  const std::vector<Reconciliation> runs = stores_.reconciliations.list(site.key(), {.limit = 1});
  last = std::min(std::max(last.value_or(kMinTime), runs.empty() ? site.opening_clock() : runs.front().time),
                  head.clock);
  if (!due()) return;
  reconcile(writer_, site, {.scheduled = true});
  last = head.clock;
}

void SiteUpkeep::store_device_counts() {
  for (const auto& [device, count] : writer_.take_device_counts()) unstored_[device] += count;
  try {
    stores_.devices.add(unstored_);
  } catch (const CommitUnknown&) {
    // Too few is better than twice. After any other failure the counts wait for the next time.
    unstored_.clear();
    throw;
  }
  unstored_.clear();
}

void SiteUpkeep::adopt_edits() {
  if (!stores_.leads() || writer_.failing()) return;
  std::set<SiteKey> edited;
  for (const RosterEdit& edit : stores_.journal.roster_edits()) edited.insert(edit.site);
  if (edited.empty()) return;
  roster_edits_.run_each([&](Site& site, std::monostate) {
    if (edited.contains(site.key()) && !site.state()->behind) adopt_roster_edits(writer_, site);
  });
}

void SiteUpkeep::clean_up(const std::stop_token& stop) {
  if (!stores_.leads() || Steady::now() < next_clean_up_) return;
  stores_.rejections.drop_rejections_before(stores_.clock.trusted_now() - RejectionStore::kRejectionsLast);
  stores_.absences.forget_before(stores_.clock.trusted_now() - AbsenceJob::kMemory);
  // A crash may have cut the deletion of a site short.
  while (!stop.stop_requested() && stores_.purger.purge_deleted_site()) {
  }
  next_clean_up_ = Steady::now() + 1h;
}

}  // namespace headcount
