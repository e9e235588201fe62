#include "counting/estimator.hpp"

#include <algorithm>
#include <bit>

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr int kDaysALevelIsKnown = 28;
constexpr int kNightsWeighed = 3;
/// Fewer than these are more likely the counter's noise than people.
constexpr double kFewestStragglers = 5;
/// So many entries in a day, with no exit, show that exits are not counted.
constexpr std::int64_t kFewestForEntriesOnly = 10;

HoursOfDay closed_hours(ZoneIndex zone, Instant time, Zones& zones) {
  const OpeningHours* hours = zones.at(time)[zone].hours;
  return hours ? hours->always_closed() : HoursOfDay();
}

const TimeZone& time_zone_at(Instant time, const Zones& zones) {
  return zones.rulebook().epoch_at(time).calendar.zone();
}

/// The first time after `after` at which the wall clock reads this hour.
Instant next_at(int hour, Instant after, const TimeZone& zone) {
  LocalTime local = std::chrono::floor<std::chrono::days>(zone.local_of(after)) + std::chrono::hours{hour};
  while (zone.instant_of(local) <= after) local += 24h;
  return zone.instant_of(local);
}

void add_saturating(std::uint32_t& sum, std::int64_t more) {
  sum = static_cast<std::uint32_t>(std::min<std::int64_t>(UINT32_MAX, sum + more));
}

double squared(double value) { return value * value; }

}  // namespace

Estimator::Estimator(Instant time, std::int64_t count, ZoneIndex zone, Zones& zones) {
  static const auto no_habits = std::make_shared<const Habits>();
  habits_ = no_habits;
  const int hour = habits_->emptiest_hour(std::nullopt, closed_hours(zone, time, zones));
  const TimeZone& time_zone = time_zone_at(time, zones);
  Instant from = next_at(hour, time - 48h, time_zone);
  for (Instant next; (next = next_at(hour, from, time_zone)) <= time;) from = next;
  anchor(time, {static_cast<double>(count)});
  begin_day(from, hour, zones.rulebook().epoch_at(time));
}

void Estimator::begin_day(Instant from, int hour, const Epoch& epoch) {
  const TimeZone& time_zone = epoch.calendar.zone();
  // When the hour moves, one day is shorter or longer.
  day_ = {from, std::min(next_at(hour, from + 6h, time_zone), from + std::chrono::hours{kSlots - 1})};
  const auto local = std::chrono::floor<std::chrono::hours>(time_zone.local_of(from)).time_since_epoch();
  hour_of_week_ = static_cast<int>((local.count() % 168 + 168) % 168);
  closed_slots_ = 0;
  for (int slot = 0; slot < kSlots && !epoch.settings->closed.empty(); ++slot) {
    if (is_closed(epoch.settings->closed,
                  std::chrono::floor<std::chrono::days>(time_zone.local_of(start_of(slot)))))
      closed_slots_ |= 1U << slot;
  }
  slot_ = 0;
  flows_ = {};
  had_outage_ = std::ranges::any_of(counters_, &CounterWatch::silent);
  counted_at_ = kMinTime;
  prepare_day();
}

void Estimator::prepare_day() {
  flows_.first_hour = hour_of_week_ % 24;
  flows_.slots = static_cast<int>(std::chrono::ceil<std::chrono::hours>(day_.length()).count());
  drift_ = habits_->drift();
  for (CounterWatch& counter : counters_) counter.begin_day(hour_of_week_, flows_.slots, closed_slots_);
  describe();
}

void Estimator::describe() {
  Basis basis{day_,
              drift_.days,
              drift_.in_gain,
              drift_.out_gain,
              empties_,
              entries_only_,
              std::llround(habits_->swing())};
  for (const CounterWatch& counter : counters_) {
    if (counter.silent()) basis.silent.push_back(counter.id());
    if (counter.unbalanced()) basis.unbalanced.push_back(counter.id());
  }
  basis_ = std::make_shared<const Basis>(std::move(basis));
}

bool Estimator::is_replaced(const CounterWatch& counter) const {
  return std::ranges::any_of(
      counters_, [&](const CounterWatch& other) { return &other != &counter && other.replaces(counter); });
}

/// A counter that was swapped for one with another id, such as a second phone, is no outage.
void Estimator::drop_replaced_counters() {
  for (auto* counter = counters_.begin(); counter != counters_.end();) {
    const bool goes = (counter->silent() || counter->silent_at() <= slot_) && is_replaced(*counter);
    counter = goes ? counters_.erase(counter) : counter + 1;
    if (goes) describe();
  }
}

void Estimator::anchor(Instant time, const Trail::Anchor& known) {
  level_ = known.level;
  anchor_variance_ = known.variance;
  anchor_count_ = counted_ = count();
  in_ = out_ = 0;
  last_step_ = time;
}

Trail::Step Estimator::step_at(Instant time) const {
  return {.time = time,
          .level = level_,
          .since_anchor = static_cast<double>(in_ + out_),
          .chance = drift_.chance,
          .unnoticed = drift_.unnoticed(),
          .anchor_variance = anchor_variance_};
}

void Estimator::apply(Instant time, std::optional<Counted> counted, std::span<const Flow> flows,
                      Trail* trail) {
  std::optional<Trail::Anchor> known;
  if (counted) {
    const auto level = static_cast<double>(counted->count);
    const bool spreads = Trail::can_spread(level_ - level, static_cast<double>(in_ + out_));
    known = {level, 0, spreads, in_ + out_ > 0 ? last_step_ + (time - last_step_) / 2 : kNever,
             counted->by_hand};
    anchor(counted_at_ = time, *known);
  }

  // Live state takes an event that is a little ahead of the clock before the day has ended.
  const int slot = static_cast<int>(std::min<std::int64_t>((time - day_.from) / 1h, flows_.slots - 1));
  std::int64_t in = 0, out = 0;
  for (const Flow& flow : flows) {
    if (flow.in + flow.out == 0) continue;
    in += flow.in;
    out += flow.out;
    auto* counter = std::ranges::lower_bound(counters_, flow.counter, {}, &CounterWatch::id);
    if (counter == counters_.end() || counter->id() != flow.counter) {
      if (counters_.size() == kMostCounters) continue;
      counter = counters_.emplace(counter, std::string(flow.counter));
    }
    const bool was_silent = counter->silent();
    counter->cross(slot, flow.in, flow.out);
    if (was_silent) describe();
  }
  if (!basis_->silent.empty()) drop_replaced_counters();
  if (in + out == 0 && !known) return;
  if ((out > 0 || known) && std::exchange(entries_only_, false)) describe();
  add_saturating(flows_.in[slot], in);
  add_saturating(flows_.out[slot], out);
  in_ += in;
  out_ += out;
  const double net = static_cast<double>(in) * drift_.in_gain - static_cast<double>(out) * drift_.out_gain;
  level_ = std::max(0.0, level_ + net);
  counted_ = std::max<std::int64_t>(0, counted_ + in - out);
  last_step_ = time;
  if (!trail) return;
  Trail::Step& step = trail->steps.emplace_back(step_at(time));
  step.anchor = known;
  step.net = net;
  step.crossings = static_cast<double>(in + out);
}

double Estimator::variance() const {
  const auto crossings = static_cast<double>(in_ + out_);
  return anchor_variance_ + drift_.chance * crossings + squared(drift_.doubt * crossings);
}

/// Whether the counters' usual mistakes can explain that only `level` people are left.
bool Estimator::can_explain(double level) const {
  if (in_ + out_ < kHandful || std::ranges::any_of(counters_, &CounterWatch::silent) ||
      !nearly_balanced(static_cast<double>(anchor_count_ + in_), static_cast<double>(out_) + level))
    return false;
  if (level_ - level <= 5 * std::sqrt(variance())) return true;
  // Many are left. If people were still arriving when the events stopped, the rest of the day is missing.
  const auto last =
      static_cast<std::size_t>(std::clamp<std::int64_t>((last_step_ - day_.from) / 1h, 1, kSlots - 1));
  const auto busy_hours = std::ranges::count_if(flows_.in, [](std::uint32_t in) { return in > 0; });
  const std::int64_t arriving =
      flows_.out[last - 1] > 0 ? std::max(flows_.in[last], flows_.in[last - 1]) : flows_.in[last];
  return 2 * arriving * busy_hours < flows_.entries();
}

void Estimator::time_out(Instant time, Trail* trail) {
  const Trail::Anchor empty{.spreads = can_explain(0)};
  anchor(time, empty);
  if (trail) trail->steps.emplace_back(step_at(time)).anchor = empty;
}

Instant Estimator::next_change() const {
  int next = kSlots;
  for (const CounterWatch& counter : counters_) {
    for (const int slot : {counter.duty().from, counter.duty().to, counter.silent_at()}) {
      if (slot > slot_) next = std::min(next, slot);
    }
  }
  return std::min(start_of(next), day_.to);
}

bool Estimator::change(ZoneIndex zone, Zones& zones, Trail* trail) {
  const Instant time = next_change();
  slot_ = time == day_.to ? flows_.slots : static_cast<int>((time - day_.from) / 1h);
  drop_replaced_counters();
  for (CounterWatch& counter : counters_) {
    if (counter.silent_at() > slot_) continue;
    const CounterWatch::Slots missed = counter.fall_silent();
    if (trail) trail->outages.push_back({{start_of(missed.from), time}, counter.usual()});
    had_outage_ = true;
    describe();
  }
  return time < day_.to || settle(zone, zones, trail);
}

Trail::Anchor Estimator::settled_level(ZoneIndex zone, Zones& zones, bool is_new) {
  const int hour = (flows_.first_hour + flows_.slots) % 24;
  const bool closed = closed_hours(zone, day_.to, zones).any();
  const bool deserted = static_cast<double>(flows_.entries()) < 2 * habits_->entries_an_hour();
  const auto entries_before = [&](int hours) -> std::int64_t {
    return flows_.in[std::max(0, flows_.slots - hours)];
  };
  const std::int64_t arriving = entries_before(1) + entries_before(2);
  // On the one night of a party, or on the first of a place that is open all night, people are still
  // arriving.
  const bool still_arriving = arriving >= kHandful / 2 && 24 * arriving >= flows_.entries() &&
                              std::min({entries_before(1), entries_before(2), entries_before(3)}) > 0 &&
                              flows_.exits() > 0;
  const std::int64_t unscaled = std::exchange(unscaled_, 0);
  const bool in_use_tonight =
      arriving > 0 && 24 * static_cast<double>(arriving) >= 0.2 * static_cast<double>(flows_.entries());
  nights_in_use_ = std::clamp(nights_in_use_ + (in_use_tonight ? 1 : -1), -kNightsWeighed, kNightsWeighed);
  empties_ = closed || deserted || nights_in_use_ <= 0 || !habits_->is_in_use_at(hour);
  known_for_ = empties_ ? 0 : std::max(0, known_for_ - 1);
  if (!empties_ && counted_at_ > kMinTime) {
    known_level_ = count();
    known_for_ = kDaysALevelIsKnown;
  }
  if (known_for_ == 0) known_level_ = 0;

  const Trail::Anchor unchanged{level_, variance()};
  if (day_.to - counted_at_ <= 2h || known_for_ == kDaysALevelIsKnown) return unchanged;
  // A match is not over just because the hour of settling has come.
  const bool just_opened = flows_.entries() > 0 && arriving + entries_before(3) == flows_.entries();
  if (just_opened && !closed && is_new && zones.at(day_.to)[zone].rule) return unchanged;
  if (empties_ && !still_arriving) {
    const Habits::Stragglers share = closed ? Habits::Stragglers{} : habits_->stragglers_at(hour);
    const auto entries = static_cast<double>(flows_.entries());
    Trail::Anchor few = share.likely * entries >= kFewestStragglers
                            ? level_near(share.likely * entries)
                            : Trail::Anchor{.spreads = can_explain(0)};
    few.variance = std::max(few.variance, squared(share.at_most * entries / 2));
    return few;
  }
  if (empties_) {
    empties_ = habits_->knows_rhythm();
    return unchanged;
  }

  const std::optional<double> usual =
      known_for_ > 0 ? std::optional<double>(known_level_) : habits_->level_at(hour);
  if (!usual) return carried_level(zones.at(day_.to)[zone].max_stay, unscaled);
  return level_near(*usual);
}

Trail::Anchor Estimator::level_near(double usual) const {
  const double usual_variance = squared(0.3 * usual) + usual + 1;
  const double pull = variance() / (variance() + usual_variance);
  const double level = std::clamp(level_ + pull * (usual - level_), usual / 2, 2 * usual + 2);
  return {level, pull * usual_variance, can_explain(level)};
}

Trail::Anchor Estimator::carried_level(Duration max_stay, std::int64_t unscaled) {
  // A drift that is too slight to make up for live would add up from day to day, and so would that of the
  // days before it was learned.
  const Habits::Drift learned = habits_->drift();
  const std::int64_t today = flows_.entries() + flows_.exits();
  unscaled_ = learned.bias == 0 ? std::min(unscaled + today, 7 * today) : 0;
  const double level = level_ - learned.bias * static_cast<double>(unscaled + today) +
                       drift_.applied() * static_cast<double>(today);
  // Everyone inside has come within the longest stay.
  const double most = habits_->entries_an_hour() * std::chrono::duration<double>(max_stay) / 1h;
  const double believable = std::clamp(level, 0.0, most);
  return {believable, std::min(variance(), squared(believable / 2))};
}

bool Estimator::settle(ZoneIndex zone, Zones& zones, Trail* trail) {
  const Instant time = day_.to;
  for (CounterWatch& counter : counters_) {
    const Trail::Outage on_duty{{start_of(counter.duty().from), std::min(time, start_of(counter.duty().to))},
                                counter.usual()};
    if (!counter.end_day(hour_of_week_, flows_.slots, closed_slots_)) continue;
    if (trail) trail->outages.push_back(on_duty);
    had_outage_ = true;
  }
  entries_only_ |=
      flows_.entries() >= kFewestForEntriesOnly && flows_.exits() == 0 && counted_at_ == kMinTime;
  const bool is_new = habits_->empty();
  Habits habits = *habits_;
  if (!empties_ && flows_.entries() + flows_.exits() >= kHandful && flows_.slots == 24)
    habits.forget_first_days();
  habits.learn(flows_, !had_outage_);
  habits_ = std::make_shared<const Habits>(std::move(habits));

  const Trail::Anchor settled = settled_level(zone, zones, is_new);
  anchor(time, settled);
  counters_.erase(std::remove_if(counters_.begin(), counters_.end(), std::mem_fn(&CounterWatch::forgettable)),
                  counters_.end());
  const TimeZone& time_zone = time_zone_at(time, zones);
  const LocalTime local = time_zone.local_of(time);
  const auto present = static_cast<int>((local - std::chrono::floor<std::chrono::days>(local)) / 1h);
  begin_day(time, habits_->emptiest_hour(present, closed_hours(zone, time, zones)),
            zones.rulebook().epoch_at(time));
  if (trail) {
    Trail::Step& step = trail->steps.emplace_back(step_at(time));
    step.anchor = settled;
    step.day_end = Trail::End::settled;
  }
  return count() > 0 || !counters_.empty();
}

bool Estimator::is_finished() const {
  if (count() > 0 || !habits_->empty() || entries_only_) return false;
  return in_ + out_ > 0 ? anchor_count_ + in_ == out_ : flows_.entries() + flows_.exits() < kHandful;
}

Estimate Estimator::estimate() const {
  Estimate estimate{.heads = {.counted = counted_, .as_shown = count()}, .basis = basis_};
  const double unnoticed = drift_.unnoticed() * std::min(level_, static_cast<double>(in_ + out_));
  estimate.heads.spread(level_, variance() + squared(unnoticed));
  for (const CounterWatch& counter : counters_) {
    if (!counter.duty().contains(slot_)) continue;
    estimate.traffic.usual += counter.usual();
    if (counter.silent()) estimate.traffic.lost += counter.usual();
  }
  return estimate;
}

std::optional<Instant> Estimator::revised_at() const {
  return counters_.empty() ? std::nullopt : std::optional(day_.to);
}

void Estimator::write(ByteWriter& out) const {
  for (const Instant time : {day_.from, day_.to, last_step_, counted_at_}) out.instant(time);
  for (const double value : {level_, anchor_variance_}) out.number(std::bit_cast<std::uint64_t>(value));
  for (const std::int64_t value : {counted_, anchor_count_, in_, out_, known_level_, unscaled_})
    out.integer(value);
  for (const int value : {hour_of_week_, slot_, known_for_}) out.number(value);
  out.number(nights_in_use_ + kNightsWeighed);
  out.number(closed_slots_);
  out.flag(had_outage_);
  out.flag(empties_);
  out.flag(entries_only_);
  for (int slot = 0; slot < flows_.slots; ++slot) {
    out.number(flows_.in[slot]);
    out.number(flows_.out[slot]);
  }
  habits_->write(out);
  out.number(counters_.size());
  for (const CounterWatch& counter : counters_) counter.write(out);
}

Estimator Estimator::read(ByteReader& in) {
  Estimator made;
  for (Instant* time : {&made.day_.from, &made.day_.to, &made.last_step_, &made.counted_at_})
    *time = in.instant();
  if (made.day_.empty() || made.day_.length() >= std::chrono::hours{kSlots})
    throw DamagedData("a stored day has an impossible length");
  for (double* value : {&made.level_, &made.anchor_variance_}) *value = std::bit_cast<double>(in.number());
  for (std::int64_t* value :
       {&made.counted_, &made.anchor_count_, &made.in_, &made.out_, &made.known_level_, &made.unscaled_})
    *value = in.integer();
  for (int* value : {&made.hour_of_week_, &made.slot_, &made.known_for_})
    *value = static_cast<int>(in.below(168));
  made.nights_in_use_ = static_cast<int>(in.below(2 * kNightsWeighed + 1)) - kNightsWeighed;
  made.closed_slots_ = static_cast<std::uint32_t>(in.number());
  made.had_outage_ = in.flag();
  made.empties_ = in.flag();
  made.entries_only_ = in.flag();
  for (int slot = 0; made.start_of(slot) < made.day_.to; ++slot) {
    made.flows_.in[slot] = static_cast<std::uint32_t>(in.number());
    made.flows_.out[slot] = static_cast<std::uint32_t>(in.number());
  }
  made.habits_ = std::make_shared<const Habits>(Habits::read(in));
  for (std::size_t left = in.below(kMostCounters + 1); left > 0; --left)
    made.counters_.push_back(CounterWatch::read(in));
  made.prepare_day();
  return made;
}

}  // namespace headcount
