#include "counting/sensor.hpp"

#include <algorithm>
#include <optional>

#include "counting/overloaded.hpp"

namespace headcount {
namespace {

constexpr std::int64_t kLargestStep = 10'000;
constexpr std::int64_t kSmallestGlitch = 100;
constexpr std::chrono::minutes kLongestGlitch{10};
/// Stored in place of the count, before an estimator.
constexpr std::int64_t kEstimated = -1;

std::optional<std::int64_t> unless_negative(std::int64_t value) {
  return value < 0 ? std::nullopt : std::optional(value);
}

}  // namespace

Reading reading_of(const Event& event) {
  Reading reading{.time = event.timestamp, .seq = event.seq, .counter = event.device_id};
  if (const auto* totals = std::get_if<Totals>(&event.what)) {
    reading.what = *totals;
  } else if (const auto* crossings = std::get_if<Crossings>(&event.what)) {
    reading.what = *crossings;
  } else {
    reading.what = std::get<Count>(event.what);
  }
  return reading;
}

void write_reading(ByteWriter& out, const Reading& reading) {
  using Pair = std::pair<std::int64_t, std::int64_t>;
  const auto [first, second] = std::visit(
      Overloaded{
          [](const Crossings& crossings) { return Pair{crossings.in, crossings.out}; },
          [](const Totals& totals) { return Pair{totals.in.value_or(-1), totals.out.value_or(-1)}; },
          [](const Count& count) { return Pair{count.count, 0}; },
      },
      reading.what);
  out.instant(reading.time);
  out.integer(reading.seq);
  out.text(reading.counter);
  out.integer(first);
  out.integer(second);
  out.number(reading.what.index());
}

Reading read_reading(ByteReader& in) {
  Reading reading{.time = in.instant(), .seq = in.integer(), .counter = std::string(in.text())};
  const std::int64_t first = in.integer();
  const std::int64_t second = in.integer();
  const std::array<decltype(reading.what), 3> kinds{
      Crossings{first, second}, Totals{unless_negative(first), unless_negative(second)}, Count{first}};
  reading.what = kinds[in.below(kinds.size())];
  return reading;
}

std::int64_t Sensor::Counter::step(std::int64_t total, Instant time, std::int64_t wraps_at) {
  const std::int64_t before = std::exchange(last, total);
  if (before < 0 || total == before) return 0;
  const std::int64_t before_fall = std::exchange(fell_from, -1);
  const Instant fall = std::exchange(fell_at, Instant{});
  if (before_fall >= 0 && total >= before_fall && time - fall <= kLongestGlitch) return total - before_fall;
  if (total > before) return total - before;
  if (before >= kSmallestGlitch) {
    fell_from = before;
    fell_at = time;
  }
  // A longer way round is more likely a restart.
  if (const std::int64_t round = wraps_at - before + total; before <= wraps_at && round * 10 <= wraps_at)
    return round;
  const bool restarted = (before - total) * 10 > before;
  return restarted ? total : 0;
}

void Sensor::step_totals(std::span<const Reading> instant, Direction direction, const SiteSettings& settings,
                         std::span<Crossed> crossed) {
  const bool inwards = direction == Direction::in;
  absl::InlinedVector<std::tuple<std::int64_t, std::int64_t, std::size_t>, 2> steps;  // seq, total, reading
  for (std::size_t index = 0; index < instant.size(); ++index) {
    const auto* totals = std::get_if<Totals>(&instant[index].what);
    if (!totals) continue;
    if (const auto total = inwards ? totals->in : totals->out)
      steps.emplace_back(instant[index].seq, *total, index);
  }
  std::ranges::sort(steps);
  for (const auto& [seq, total, index] : steps) {
    Counter& counter = counters_[{instant[index].counter, direction}];
    crossed[index].baseline |= counter.last < 0;
    const std::int64_t step =
        counter.step(total, instant[index].time, settings.counter(instant[index].counter).wraps_at);
    if (step > kLargestStep) {
      ++crossed[index].flagged;
    } else {
      (inwards ? crossed[index].in : crossed[index].out) = step;
    }
  }
}

absl::InlinedVector<Crossed, 2> Sensor::apply(std::span<const Reading> instant, ZoneIndex zone, Zones& zones,
                                              Trail* trail) {
  absl::InlinedVector<Crossed, 2> crossed(instant.size());
  const Instant time = instant.front().time;
  const SiteSettings& settings = *zones.rulebook().epoch_at(time).settings;
  step_totals(instant, Direction::in, settings, crossed);
  step_totals(instant, Direction::out, settings, crossed);

  std::optional<std::pair<std::int64_t, std::int64_t>> set;  // seq, count
  bool by_hand = false;
  absl::InlinedVector<Estimator::Flow, 2> flows;
  std::int64_t in = 0;
  std::int64_t out = 0;
  for (std::size_t index = 0; index < instant.size(); ++index) {
    if (const auto* count = std::get_if<Count>(&instant[index].what)) {
      set = std::max(set, std::optional(std::pair(instant[index].seq, count->count)));
      by_hand |= instant[index].counter.empty();
    } else if (const auto* crossings = std::get_if<Crossings>(&instant[index].what)) {
      crossed[index] = {.in = crossings->in, .out = crossings->out};
    }
    if (settings.counter(instant[index].counter).reversed) std::swap(crossed[index].in, crossed[index].out);
    flows.push_back({instant[index].counter, crossed[index].in, crossed[index].out});
    in += crossed[index].in;
    out += crossed[index].out;
  }

  const ZoneRules& rules = zones.at(time)[zone];
  if (!estimator_ && rules.reset == Reset::automatic && (set || in + out > 0))
    estimator_.emplace(time, std::exchange(count_, 0), zone, zones);
  if (estimator_) {
    // Which counters are watched, when there are too many, must not depend on the order of arrival.
    std::ranges::sort(flows, {}, &Estimator::Flow::counter);
    estimator_->apply(time, set ? std::optional(Estimator::Counted{set->second, by_hand}) : std::nullopt,
                      flows, trail);
  } else {
    count_ = std::max<std::int64_t>(0, (set ? set->second : count_) + in - out);
  }
  if (set || in > 0) silent_at_ = time + rules.ttl;
  forget_finished_room(time, zone, zones, trail);
  plan_end(time, zone, zones);
  return crossed;
}

void Sensor::forget_finished_room(Instant time, ZoneIndex zone, Zones& zones, Trail* trail) {
  if (!estimator_ || !zones.at(time)[zone].rule || !estimator_->is_finished()) return;
  if (trail) trail->steps.push_back({.time = time, .day_end = Trail::End::abandoned});
  estimator_.reset();
}

void Sensor::plan_end(Instant after, ZoneIndex zone, Zones& zones) {
  if (count() == 0) silent_at_ = kNever;
  ends_at_ = estimator_   ? std::min(silent_at_, zones.end_of_estimates(zone, after))
             : count_ > 0 ? std::min(silent_at_, zones.next_reset(zone, after))
                          : kNever;
}

void Sensor::end_count(ZoneIndex zone, Zones& zones, Trail* trail) {
  const Instant time = ends_at_;
  const bool timed_out = silent_at_ <= time;
  const Reset reset = zones.at(time)[zone].reset;
  if (estimator_) {
    if (timed_out) estimator_->time_out(time, trail);
    if (reset == Reset::automatic) return;
    if (trail) trail->steps.push_back({.time = time, .day_end = Trail::End::abandoned});
    count_ = reset == Reset::never ? estimator_->count() : 0;
    estimator_.reset();
  } else if (timed_out || reset == Reset::each_period ||
             zones.at(time - kMoment)[zone].reset == Reset::each_period) {
    count_ = 0;
  } else {
    estimator_.emplace(time, std::exchange(count_, 0), zone, zones);
  }
}

void Sensor::advance(Instant now, ZoneIndex zone, Zones& zones, Trail* trail) {
  for (Instant time; (time = next_change()) <= now && time < kNever;) {
    if (time == ends_at_) {
      end_count(zone, zones, trail);
    } else if (!estimator_->change(zone, zones, trail)) {
      estimator_.reset();
    }
    forget_finished_room(time, zone, zones, trail);
    plan_end(time, zone, zones);
  }
}

// ends_at_ is left out: it depends on settings that come later, and those can still change.
void Sensor::write(ByteWriter& out) const {
  out.integer(estimator_ ? kEstimated : count_);
  if (estimator_) estimator_->write(out);
  out.instant(silent_at_);
  out.number(counters_.size());
  for (const auto& [key, counter] : counters_) {
    out.text(key.first);
    out.flag(key.second == Direction::in);
    out.integer(counter.last);
    out.integer(counter.fell_from);
    out.instant(counter.fell_at);
  }
}

Sensor Sensor::read(ByteReader& in, Instant as_of, ZoneIndex zone, Zones& zones) {
  Sensor sensor;
  sensor.count_ = in.integer();
  if (sensor.count_ == kEstimated) {
    sensor.count_ = 0;
    sensor.estimator_.emplace(Estimator::read(in));
  }
  sensor.silent_at_ = in.instant();
  for (std::size_t left = in.length(); left > 0; --left) {
    const std::string device(in.text());
    const Direction direction = in.flag() ? Direction::in : Direction::out;
    sensor.counters_[{device, direction}] = {in.integer(), in.integer(), in.instant()};
  }
  sensor.plan_end(as_of, zone, zones);
  return sensor;
}

}  // namespace headcount
