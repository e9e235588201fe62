#include "counting/counter_watch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace headcount {
namespace {

/// An hour is busy with so many crossings, and such a part of its day's. Thinner hours come and go with the
/// seasons.
constexpr std::int64_t kBusy = 5, kBusyPartOfDay = 30;
/// It *always* sees people in an hour that was busy for so many weeks in a row, or days.
constexpr int kWeeksForAlways = 2, kDaysForAlways = 7;
constexpr int kMostWeeks = 3;
constexpr int kHoursToSilence = 3;
constexpr int kLongestIdle = 28, kDaysNew = 2;
constexpr std::size_t kBalancesKept = 14, kFewestBalances = 5;

}  // namespace

const std::shared_ptr<const CounterWatch::Past>& CounterWatch::no_past() {
  static const auto none = std::make_shared<const Past>(Past{.idle_days = kLongestIdle});
  return none;
}

bool CounterWatch::forgettable() const { return past_->idle_days >= kLongestIdle; }

bool CounterWatch::replaces(const CounterWatch& old) const {
  return past_->age < kDaysNew && in_ + out_ >= std::max(kBusy, old.usual() / 10);
}

void CounterWatch::begin_day(int first_hour, int slots, std::uint32_t closed) {
  always_ = 0;
  duty_ = {};
  for (int slot = 0; slot < slots; ++slot) {
    if ((closed >> slot & 1U) != 0) continue;
    const int weeks = past_->weeks[(first_hour + slot) % 168], days = past_->days[(first_hour + slot) % 24];
    if (weeks >= kWeeksForAlways || days >= kDaysForAlways) always_ |= 1U << slot;
    if (weeks > 0 || days > 0) duty_ = {duty_.to == 0 ? slot : duty_.from, slot + 1};
  }
}

void CounterWatch::cross(int slot, std::int64_t in, std::int64_t out) {
  seen_[slot] = static_cast<std::uint32_t>(std::min<std::int64_t>(UINT32_MAX, seen_[slot] + in + out));
  in_ += in;
  out_ += out;
  last_slot_ = slot;
  missed_before_ = 0;
  silent_ = false;
}

int CounterWatch::silent_at() const {
  std::uint32_t slots = silent_ ? 0 : awaited();
  for (int missed = missed_before_ + 1; missed < kHoursToSilence && slots != 0; ++missed) slots &= slots - 1;
  return std::countr_zero(slots) + 1;
}

CounterWatch::Slots CounterWatch::fall_silent() {
  const Slots missed{std::countr_zero(awaited()), silent_at()};
  silent_ = true;
  return missed;
}

bool CounterWatch::judge_balance(Past& past) const {
  if (in_ + out_ < kHandful) return false;
  const auto crossings = static_cast<double>(in_ + out_);
  const double balance = 1000 * static_cast<double>(in_ - out_) / crossings;
  past.unbalanced = false;
  if (past.balances.size() >= kFewestBalances) {
    std::vector<double> values(past.balances.begin(), past.balances.end());
    const double usual = median_of(values);
    for (double& value : values) value = std::abs(value - usual);
    std::ranges::sort(values);
    const double scatter = values[2 * values.size() / 3];
    // Far beyond its usual scatter, beyond chance, and enough to matter.
    past.unbalanced = std::abs(balance - usual) > std::max({5 * scatter, 2000 / std::sqrt(crossings), 80.0});
  }
  if (past.balances.size() == kBalancesKept) past.balances.erase(past.balances.begin());
  past.balances.push_back(std::llround(balance));
  return past.unbalanced;
}

bool CounterWatch::end_day(int first_hour, int slots, std::uint32_t closed) {
  Past past = *past_;
  for (int slot = 0; slot < slots; ++slot) {
    if ((closed >> slot & 1U) != 0) continue;
    std::uint8_t& weeks = past.weeks[(first_hour + slot) % 168];
    std::uint8_t& days = past.days[(first_hour + slot) % 24];
    const bool busy = seen_[slot] >= std::max(kBusy, (in_ + out_) / kBusyPartOfDay);
    // An outage is no proof that the hour has become quiet, unless it comes back every week.
    weeks = busy ? std::min(weeks + 1, kMostWeeks) : silent_ ? std::max(weeks - 1, 0) : 0;
    days = busy ? std::min(days + 1, kDaysForAlways) : 0;
  }
  // Half a day has no balance to speak of.
  const bool unbalanced =
      !silent_ && (closed >> slots / 2 & 1U) == 0 && std::abs(slots - 24) <= 2 && judge_balance(past);
  const bool idle = in_ + out_ < 2 * kBusy;
  past.age = std::min(past.age + 1, kDaysNew);
  past.idle_days = idle ? std::min(past.idle_days + 1, kLongestIdle) : 0;
  if (!idle) past.crossings = past.crossings == 0 ? in_ + out_ : (past.crossings + in_ + out_) / 2;
  past_ = std::make_shared<const Past>(std::move(past));

  missed_before_ = silent_ ? 0 : missed_before_ + std::popcount(awaited());
  seen_ = {};
  in_ = out_ = 0;
  last_slot_ = -1;
  return unbalanced;
}

void CounterWatch::write(ByteWriter& out) const {
  out.text(id_);
  // Three small numbers fit in a byte.
  for (std::size_t hour = 0; hour < past_->weeks.size(); hour += 3)
    out.number(past_->weeks[hour] | past_->weeks[hour + 1] << 2 | past_->weeks[hour + 2] << 4);
  for (const std::uint8_t days : past_->days) out.number(days);
  out.number(past_->balances.size());
  for (const std::int64_t balance : past_->balances) out.integer(balance);
  out.integer(past_->crossings);
  out.number(past_->idle_days);
  out.number(past_->age);
  out.flag(past_->unbalanced);
  out.flag(silent_);
  out.number(missed_before_);
  out.integer(in_);
  out.integer(out_);
  out.number(last_slot_ + 1);
  for (int slot = 0; slot <= last_slot_; ++slot) out.number(seen_[slot]);
}

CounterWatch CounterWatch::read(ByteReader& in) {
  CounterWatch watch{std::string(in.text())};
  Past past;
  for (std::size_t hour = 0; hour < past.weeks.size(); hour += 3) {
    const std::size_t three = in.below(64);
    for (std::size_t part = 0; part < 3; ++part) past.weeks[hour + part] = three >> (2 * part) & 3U;
  }
  for (std::uint8_t& days : past.days) days = in.below(kDaysForAlways + 1);
  past.balances.resize(in.below(kBalancesKept + 1));
  for (std::int64_t& balance : past.balances) balance = in.integer();
  past.crossings = in.integer();
  past.idle_days = static_cast<int>(in.below(kLongestIdle + 1));
  past.age = static_cast<int>(in.below(kDaysNew + 1));
  past.unbalanced = in.flag();
  watch.past_ = std::make_shared<const Past>(std::move(past));
  watch.silent_ = in.flag();
  watch.missed_before_ = static_cast<int>(in.below(kHoursToSilence));
  watch.in_ = in.integer();
  watch.out_ = in.integer();
  watch.last_slot_ = static_cast<int>(in.below(kSlots + 1)) - 1;
  for (int slot = 0; slot <= watch.last_slot_; ++slot)
    watch.seen_[slot] = static_cast<std::uint32_t>(in.number());
  return watch;
}

}  // namespace headcount
