#include "jobs/alerts/alert_monitor.hpp"

#include <fmt/format.h>

#include "jobs/alerts/conditions.hpp"
#include "jobs/alerts/corrections.hpp"
#include "sites/alerting.hpp"

namespace headcount::alerts {
namespace {

using namespace std::chrono_literals;

/// A node prolongs the alert of its source while that is down, so the alert of one that has gone lapses.
constexpr auto kSourceAlertLasts = 60s;
/// The scheduler's longest pause between two rounds.
constexpr auto kLongestGap = 5s;

}  // namespace

AlertMonitor::AlertMonitor(const Stores& stores, const Sites& sites,
                           std::span<const sources::Source* const> sources)
    : stores_(stores), sites_(sites) {
  // As if down, so that an alert from before a restart ends when the source runs.
  for (const sources::Source* source : sources) sources_.push_back({source, stores.now()});
}

void AlertMonitor::schedule_on(Scheduler& scheduler) {
  constexpr double kMostDuty = 0.2;
  scheduler.every(250ms, "alerts", [this](const std::stop_token&) { make_round(); }, kMostDuty);
  // A correction takes a replay, which the rounds must not wait for.
  const auto judge = [this](const std::stop_token&) {
    if (stores_.leads()) judge_corrections(stores_, sites_);
  };
  scheduler.every(250ms, "corrections", judge, kMostDuty);
}

void AlertMonitor::make_round() {
  // Without Redis there is no leader, and alerts must go on.
  std::vector<std::shared_ptr<Site>> mine = sites_.all();
  std::erase_if(mine, [&](const auto& site) { return !stores_.leads() && !site->state()->unreachable(); });
  if (mine.empty() && sources_.empty()) return;
  const std::vector<Alert> open = stores_.alerts.open();
  // After a start or an outage, nodes first get time to extend their alerts.
  if (Steady::now() - std::exchange(last_round_, Steady::now()) > 2 * kLongestGap)
    watching_since_ = last_round_;
  const bool may_lapse = last_round_ - watching_since_ > kLongestGap;
  for (Watched& watched : sources_) review_source(watched, open);

  std::optional<std::map<SiteKey, std::map<std::string, std::int64_t>>> rejected;
  std::map<SiteKey, std::set<std::string>> held;
  if (!mine.empty() && Steady::now() - rejections_reviewed_at_ >= 1s) {
    rejected = stores_.rejections.count_rejections_since(stores_.now() - 1min);
    held = stores_.rejections.held_devices();
    rejections_reviewed_at_ = Steady::now();
  }
  for (const std::shared_ptr<Site>& site : mine) {
    const auto own = std::ranges::equal_range(open, site->key(), {}, &Alert::site);
    review_capacities(stores_, *site, own);
    review_devices(stores_, *site, own, started_);
    if (rejected) {
      review_rejections(stores_, *site, own, (*rejected)[site->key()]);
      review_counters(stores_, *site, own);
      review_device_clocks(stores_, *site, own, held[site->key()]);
    }
    for (const Alert& alert : own) {
      if ((may_lapse && alert.lapses <= stores_.now()) ||
          site->state()->head.rulebook->settings().alerts.ignore.contains(alert.kind))
        resolve_alert(stores_, alert);
    }
  }
}

void AlertMonitor::review_source(Watched& watched, std::span<const Alert> open) {
  using State = sources::Status::State;
  const sources::Address& address = watched.source->address();
  const sources::Status status = watched.source->status();
  const std::shared_ptr<Site> named = sites_.find(address.site());
  const SiteHead site = (named ? named : sites_.find(kDefaultSite))->state()->head;
  const Alert* standing = find_alert(open, site.key, "source_down", address.name());
  const Instant now = stores_.now();

  if (status.state == State::running || status.state == State::standby) {
    // Only as it comes back: it may be down for another node still.
    if (standing && watched.down_since && status.state == State::running) resolve_alert(stores_, *standing);
    watched = {watched.source};
    return;
  }
  watched.down_since = std::min(watched.down_since.value_or(now), now);
  if (standing) {
    if (standing->lapses - now < kSourceAlertLasts / 2)
      stores_.alerts.extend(standing->id, now + kSourceAlertLasts);
    watched.told_until = standing->lapses;
    return;
  }
  if (now < watched.told_until || now - *watched.down_since < kSourceGrace) return;
  raise_alert(stores_, site,
              Alert{.kind = "source_down",
                    .message = fmt::format("Source {} is not being read: {}", in_quotes(address.name()),
                                           status.error.empty() ? "it is still connecting" : status.error),
                    .subject = address.name(),
                    .lapses = now + kSourceAlertLasts});
}

}  // namespace headcount::alerts
