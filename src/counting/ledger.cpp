#include "counting/ledger.hpp"

#include <algorithm>
#include <numeric>

#include "counting/invariant.hpp"
#include "counting/limits.hpp"
#include "counting/overloaded.hpp"
#include "counting/tally.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostBuckets = 2'000'000;
/// More undeclared zones than this are rooms that come and go, and nearly all of their buckets are empty.
constexpr std::size_t kMostLastingZones = 1'000;

}  // namespace

Ledger::Ledger(SiteSettings settings, Instant now)
    : replay_(std::make_shared<const Rulebook>(std::move(settings))),
      now_(now),
      hindsight_(replay_.zones().shared_rulebook(), kMinTime, "", now) {}

void Ledger::count(const Event& event) {
  replay_.add(event);
  if (!event.from_sensor()) return;
  // An hour at a time, so that only one replay queues all the events.
  if (event.timestamp - hindsight_.replay().time() > std::chrono::hours{1})
    hindsight_.replay().run_until(event.timestamp);
  hindsight_.replay().add(event);

  const bool reversed = rulebook().settings().counter(event.device_id).reversed;
  sees_exits_[event.zone_id] |= std::visit(
      Overloaded{[&](const Crossings& crossed) { return (reversed ? crossed.in : crossed.out) > 0; },
                 [&](const Totals& totals) { return (reversed ? totals.in : totals.out) > 0; },
                 [](const auto&) { return true; }},
      event.what);
}

bool Ledger::add(const Event& event, bool alone) {
  check_invariant(event.timestamp + kMoment >= events_.to, "a ledger gets its events in order");
  if (event.timestamp >= events_.to && !fingerprints_.empty()) fingerprints_.clear();
  const bool compared = !alone || event.device_id.ends_with(kFarSide);
  if (compared && !fingerprints_.insert(fingerprint_of(event)).second) return false;
  events_ = {std::min(events_.from, event.timestamp), std::max(events_.to, event.timestamp + kMoment)};
  count(event);
  // An export of the journal has it already.
  const std::optional<Event> far_side = far_side_of(event, rulebook().settings());
  if (far_side && fingerprints_.insert(fingerprint_of(*far_side)).second) count(*far_side);
  return true;
}

Window Ledger::periods_touched() const {
  if (events_.empty()) return {kMinTime, kMinTime};
  return {rulebook().period_at(events_.from).from, rulebook().period_at(events_.to - kMoment).to};
}

Result<Ledger::Report> Ledger::report(Window window, Step step, std::span<const Instant> moments) && {
  std::vector<Subject> subjects(1);
  for (ZoneCount& zone : replay_.occupancy("").zones) subjects.push_back({std::move(zone.zone_id)});
  const auto& declared = rulebook().settings().zones;
  const bool sparse = subjects.size() > 1 + declared.size() + kMostLastingZones;
  if (sparse) subjects.resize(1 + declared.size());
  window.to = std::min(window.to, std::max(now_, events_.to));
  const auto windows = rulebook().buckets(window, step, kMostBuckets / subjects.size());
  if (!windows) return refuse(windows.error());

  hindsight_.replay().run_until(std::max(now_ + kMoment, events_.to));
  replay_.revise_with(std::move(hindsight_).finish(true));

  Report report{.occupancy = std::vector<Occupancy>(moments.size()), .sees_exits = std::move(sees_exits_)};
  std::vector<std::size_t> waiting(moments.size());  // The moments, latest first.
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::sort(waiting, std::greater{}, [&](std::size_t index) { return moments[index]; });
  const auto answer_moments_before = [&](Instant time) {
    for (; !waiting.empty() && moments[waiting.back()] < time; waiting.pop_back()) {
      replay_.run_until(moments[waiting.back()] + kMoment);
      report.occupancy[waiting.back()] = replay_.occupancy("").in_the_past();
    }
  };
  const auto run_until = [&](Instant time) {
    answer_moments_before(time);
    replay_.run_until(time);
  };

  run_until(window.from);
  Tally tally(replay_);
  const bool sketched = rulebook().settings().distinct == DistinctMode::hll;
  for (const Window& bucket : *windows) {
    run_until(bucket.to);
    Sheet sheet = tally.close().sheet;
    const auto add_bucket = [&](const Subject& subject) {
      report.buckets.push_back({subject, bucket, sheet[subject]});
      report.buckets.back().rate_use(rulebook().settings().capacity_of(subject.id));
      report.buckets.back().figures.estimated = sketched;
    };
    std::ranges::for_each(subjects, add_bucket);
    if (!sparse) continue;
    for (const auto& [subject, figures] : sheet) {
      if (!subject.id.empty() && !declared.contains(subject.id)) add_bucket(subject);
    }
    if (report.buckets.size() > kMostBuckets) return refuse(too_many_buckets(kMostBuckets));
  }
  answer_moments_before(kNever);
  return report;
}

}  // namespace headcount
