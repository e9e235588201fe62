#include "counting/hindsight_maker.hpp"

#include <algorithm>
#include <ranges>

namespace headcount {
namespace {

/// A count by hand that another contradicts so soon was mistyped.
constexpr std::chrono::minutes kTimeToRetype{5};

}  // namespace

HindsightMaker::HindsightMaker(SharedRulebook rulebook, Instant from, std::string sensors, Instant now)
    : replay_(std::move(rulebook), {.at = from, .sensors = std::move(sensors)}), now_(now) {
  made_->span_.from = from;
  replay_.watch(*this);
  replay_.report_steps();
  for (ZoneIndex zone = 0; zone < replay_.sensors().size(); ++zone) {
    if (const Estimator* estimator = replay_.sensors()[zone].estimator())
      slot(days_, zone).steps.push_back(estimator->step_at(from - kMoment));
  }
}

Instant HindsightMaker::needed_until() const {
  Instant until = replay_.time();
  for (const Sensor& sensor : replay_.sensors()) {
    if (sensor.revised_at()) until = std::max(until, *sensor.revised_at() + kMoment);
  }
  return until;
}

void HindsightMaker::stepped(ZoneIndex zone, const Trail& trail) {
  Trail& day = slot(days_, zone);
  day.outages.insert(day.outages.end(), trail.outages.begin(), trail.outages.end());
  for (const Trail::Step& step : trail.steps) {
    day.steps.push_back(step);
    if (step.day_end == Trail::End::none) continue;
    if (step.day_end == Trail::End::settled && step.time <= now_) {
      revise(zone, day.steps);
      for (const Trail::Outage& outage : day.outages) add_outage(zone, outage);
    } else {
      revise_up_to_hand_count(zone);
    }
    day = Trail{};
    if (step.day_end == Trail::End::abandoned) continue;
    day.steps.push_back({.time = step.time,
                         .level = step.level,
                         .chance = step.chance,
                         .unnoticed = step.unnoticed,
                         .anchor_variance = step.anchor_variance});
  }
}

void HindsightMaker::revise_up_to_hand_count(ZoneIndex zone) {
  std::span<const Trail::Step> steps = days_[zone].steps;
  while (!steps.empty() && !(steps.back().anchor && steps.back().anchor->by_hand))
    steps = steps.first(steps.size() - 1);
  if (steps.empty()) return;
  revise(zone, steps);
  made_->last_hand_count_ = std::max(made_->last_hand_count_, steps.back().time);
}

void HindsightMaker::revise(ZoneIndex zone, std::span<const Trail::Step> steps) {
  using Revision = Hindsight::Timeline::Revision;
  std::vector<Revision> newest_first{{steps.back().time}};
  const auto add = [&](Instant from, double level, double variance) {
    Heads heads;
    heads.spread(level, variance);
    newest_first.push_back({from, heads.count, heads.low, heads.high});
  };
  Trail::Anchor ahead;
  Instant ahead_at;
  double backwards = 0, crossings_ahead = 0;
  for (std::size_t at = steps.size() - 1; at-- > 0;) {
    const Trail::Step &step = steps[at], &next = steps[at + 1];
    if (next.anchor) {
      const bool retyped = next.anchor->by_hand && ahead.by_hand && ahead_at - next.time <= kTimeToRetype &&
                           std::abs(backwards - next.level) > crossings_ahead + next.crossings;
      ahead = *next.anchor;
      if (retyped) {
        ahead.level = std::max(0.0, backwards - next.net);
        ahead.spreads = Trail::can_spread(step.level - ahead.level, step.since_anchor);
      }
      ahead_at = next.time;
      backwards = ahead.level;
      crossings_ahead = 0;
      if (!ahead.spreads && ahead.holds_from < next.time) {
        add(std::max(ahead.holds_from, step.time), ahead.level, 0);
        if (ahead.holds_from <= step.time) continue;
      }
    } else {
      backwards = std::max(0.0, backwards - next.net);
      crossings_ahead += next.crossings;
    }
    if (!ahead.spreads || step.since_anchor == 0) {
      newest_first.push_back({step.time});
      continue;
    }
    const double share = step.since_anchor / (step.since_anchor + crossings_ahead);
    const double level = step.level + share * (backwards - step.level);
    const double unnoticed = step.unnoticed * std::min({level, step.since_anchor, crossings_ahead});
    add(step.time, level,
        step.chance * share * crossings_ahead + unnoticed * unnoticed + share * ahead.variance +
            (1 - share) * step.anchor_variance);
  }

  if (std::ranges::all_of(newest_first, [](const Revision& each) { return each.count < 0; })) return;
  std::vector<Revision>& revisions = made_->zones_[replay_.zones().id(zone)].revisions_;
  const auto figures = [](const Revision& each) { return std::tie(each.count, each.low, each.high); };
  for (const Revision& revision : std::views::reverse(newest_first)) {
    if (revisions.empty() || figures(revisions.back()) != figures(revision)) revisions.push_back(revision);
  }
}

void HindsightMaker::add_outage(ZoneIndex zone, const Trail::Outage& outage) {
  std::map<Instant, std::int64_t>& lost = made_->zones_[replay_.zones().id(zone)].lost_;
  const auto split_at = [&](Instant time) {
    const auto after = lost.upper_bound(time);
    return lost.try_emplace(time, after == lost.begin() ? 0 : std::prev(after)->second).first;
  };
  const auto end = split_at(outage.window.to);
  for (auto each = split_at(outage.window.from); each != end; ++each) each->second += outage.usual;
}

SharedHindsight HindsightMaker::finish(bool at_the_end) && {
  Instant complete_until = at_the_end ? kNever : replay_.time();
  for (ZoneIndex zone = 0; zone < days_.size(); ++zone) {
    revise_up_to_hand_count(zone);
    const Estimator* estimator =
        zone < replay_.sensors().size() ? replay_.sensors()[zone].estimator() : nullptr;
    if (!at_the_end && estimator && estimator->revised_at() && !days_[zone].steps.empty())
      complete_until = std::min(complete_until, days_[zone].steps.front().time);
  }
  made_->span_.to = complete_until;
  return std::move(made_);
}

}  // namespace headcount
