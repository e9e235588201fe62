#include "counting/habits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace headcount {
namespace {

constexpr int kDaysRemembered = 28;
constexpr int kUsualHour = 4;
/// What one crossing, or one day, adds to a fading sum.
constexpr std::int64_t kUnit = 16;
/// What is assumed of counters before any evidence. Light gates at a lecture hall are worse, and turnstiles
/// are better.
constexpr double kUsualChance = 0.25, kUsualDoubt = 0.02;

double sum_of(const auto& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

int before(int hour) { return (hour + 23) % 24; }

/// The middle of the longest run of closed hours, or the usual hour if that says nothing.
int middle_of(HoursOfDay closed) {
  if (closed.none() || closed.all()) return kUsualHour;
  int middle = 0, longest = 0;
  for (int start = 0; start < 24; ++start) {
    int length = 0;
    while (!closed[before(start)] && closed[(start + length) % 24]) ++length;
    if (length > longest) middle = (start + (length + 1) / 2) % 24;
    longest = std::max(longest, length);
  }
  return middle;
}

}  // namespace

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::int64_t DayFlows::entries() const { return std::accumulate(in.begin(), in.end(), std::int64_t{0}); }
std::int64_t DayFlows::exits() const { return std::accumulate(out.begin(), out.end(), std::int64_t{0}); }

void Habits::learn(const DayFlows& day, bool sound) {
  const std::int64_t entries = day.entries(), exits = day.exits();
  // A day on which the hour of settling moved far has only part of the rhythm, or some of it twice.
  if (entries + exits < kHandful || std::abs(day.slots - 24) > 2) return;

  const auto fade = [](std::int64_t& sum) { sum -= (sum + 7) / 8; };
  std::ranges::for_each(in_, fade);
  std::ranges::for_each(out_, fade);
  fade(weight_);
  for (int slot = 0; slot < kSlots; ++slot) {
    in_[(day.first_hour + slot) % 24] += kUnit * day.in[slot];
    out_[(day.first_hour + slot) % 24] += kUnit * day.out[slot];
  }
  weight_ += kUnit;
  days_seen_ = std::min(days_seen_ + 1, kDaysRemembered);

  if (!sound || !nearly_balanced(static_cast<double>(entries), static_cast<double>(exits))) return;
  if (std::ssize(balances_) == kDaysRemembered) balances_.erase(balances_.begin());
  balances_.emplace_back(entries, exits);
}

void Habits::forget_first_days() {
  if (days_seen_ > 2) return;
  const int seen = days_seen_;
  *this = {};
  days_seen_ = seen;
}

double Habits::sample_size() const {
  // The weight of many days comes to 8, and they are then worth about 15.
  const double days = static_cast<double>(weight_) / kUnit;
  return days / (1 - days / 17);
}

// The *bias* is the usual imbalance for each crossing. Days are clipped to the usual scatter around the
// median bias, so that one odd day teaches little.
Habits::Drift Habits::drift() const {
  const int days = static_cast<int>(balances_.size());
  if (days < kFewestDays) return {.chance = kUsualChance, .doubt = kUsualDoubt, .days = days};
  struct Day {
    double imbalance, crossings;
  };
  std::vector<Day> all;
  std::vector<double> values;
  for (const auto& [in, out] : balances_) {
    const Day day = all.emplace_back(Day{static_cast<double>(in - out), static_cast<double>(in + out)});
    values.push_back(day.imbalance / day.crossings);
  }
  double bias = median_of(values);
  const auto surprise = [&](Day day) {
    return (day.imbalance - bias * day.crossings) / std::sqrt(day.crossings);
  };
  std::ranges::transform(all, values.begin(), [&](Day day) { return std::abs(surprise(day)); });
  // If many days err the other way, the median has only picked one of two camps.
  const auto dissent = std::ranges::count_if(all, [&](Day day) { return day.imbalance * bias < 0; });
  const double limit = 3 * dissent > days ? std::ranges::max(values) : std::max(3 * median_of(values), 0.5);
  const auto clipped = [&](Day day) { return std::clamp(surprise(day), -limit, limit); };

  constexpr double kFading = 0.9;
  double excess = 0, crossings = 0, weights = 0;
  for (const Day day : all) {
    excess = kFading * excess + clipped(day) * std::sqrt(day.crossings);
    crossings = kFading * crossings + day.crossings;
    weights = kFading * weights + 1;
  }
  bias += excess / crossings;
  double chance = 3 * kUsualChance;
  for (const Day day : all) chance += clipped(day) * clipped(day);
  chance /= days + 2;

  // A bias counts only as far as it stands out from one day's chance. In a room whose error is mostly chance,
  // yesterday's imbalance would make today's count worse.
  // A few exits too many need no making up at all, since the count stops at 0 whenever the room empties.
  constexpr double kAbsorbedExits = 10;
  const double a_day = crossings / weights;
  const double absorbed = bias < 0 ? kAbsorbedExits / a_day : 0;
  const double by_chance = chance / a_day * (1 + 4.0 / days) + absorbed * absorbed;
  const double applied =
      bias * bias > by_chance ? bias * std::min(1.0, 1.5 * (1 - by_chance / (bias * bias))) : 0;
  // Counters miss people far more often than they invent them, so the smaller side is raised.
  const double gain = (1 + std::abs(applied)) / (1 - std::abs(applied));
  return {applied < 0 ? gain : 1,
          applied > 0 ? gain : 1,
          chance,
          std::sqrt((bias - applied) * (bias - applied) + chance / crossings),
          days,
          bias * bias > chance / crossings ? bias : 0};
}

std::array<double, 24> Habits::levels() const {
  std::array<double, 24> levels{};
  const double in = sum_of(in_), out = sum_of(out_);
  if (!nearly_balanced(in, out) || weight_ == 0) return levels;
  const double visits = std::max(in, out) / static_cast<double>(weight_);
  for (int hour = 1; hour < 24; ++hour) {
    levels[hour] = levels[hour - 1] + visits * (static_cast<double>(in_[hour - 1]) / in -
                                                static_cast<double>(out_[hour - 1]) / out);
  }
  return levels;
}

int Habits::emptiest_hour(std::optional<int> present, HoursOfDay closed) const {
  const int preferred = middle_of(closed);
  if (!knows_rhythm() || weight_ == 0) return preferred;
  const std::array<double, 24> level = levels();
  const double crossings = sum_of(in_) + sum_of(out_);
  const auto traffic = [&](int hour) {
    return static_cast<double>(in_[hour] + out_[hour] + in_[before(hour)] + out_[before(hour)]) / crossings;
  };
  std::vector<int> hours;
  for (int hour = 0; hour < 24; ++hour) {
    if (closed.none() || closed[hour] || hour == preferred) hours.push_back(hour);
  }
  const double lowest = level[std::ranges::min(hours, {}, [&](int hour) { return level[hour]; })];
  const double swing = std::ranges::max(level) - lowest;
  const double noise = std::sqrt(crossings / static_cast<double>(weight_) / sample_size());
  const bool may_stay = present && std::ranges::count(hours, *present) > 0 &&
                        level[*present] <= lowest + std::max(0.05 * swing, noise);

  // Of the hours that are about as empty as any, the stillest; and of those, the nearest to the preferred
  // one.
  std::erase_if(hours, [&](int hour) { return level[hour] > lowest + std::max(0.03 * swing, noise / 2); });
  const double stillest = traffic(std::ranges::min(hours, {}, traffic));
  constexpr double kStill = 0.0005;
  if (may_stay && traffic(*present) <= 1.3 * stillest + kStill) return *present;
  std::erase_if(hours, [&](int hour) { return traffic(hour) > 1.1 * stillest + kStill; });
  return std::ranges::min(hours, {}, [&](int hour) {
    return std::min((hour - preferred + 24) % 24, (preferred - hour + 24) % 24);
  });
}

bool Habits::is_in_use_at(int hour) const {
  constexpr int kFewestBusyHours = 8;
  int busy_hours = 0;
  for (int each = 0; each < 24; ++each) busy_hours += in_[each] > 0 && out_[each] > 0;
  if (busy_hours < kFewestBusyHours || !nearly_balanced(sum_of(in_), sum_of(out_))) return false;
  const auto arriving = static_cast<double>(in_[before(hour)] + in_[before(before(hour))]);
  return arriving / static_cast<double>(weight_) >= std::max(2.0, 2 * 0.15 * entries_an_hour());
}

// Crossings show how the count changes, but not where its zero is. Little's law gives that: the mean count is
// the rate of exits times the length of a stay. And the length of a stay shows in how far the count swings
// through the day, against how far the exits do.
std::optional<double> Habits::level_at(int hour) const {
  const std::array<double, 24> level = levels();
  const double mean_level = sum_of(level) / 24;
  const double mean_exits = sum_of(out_) / static_cast<double>(weight_) / 24;
  double level_swing = 0, exit_swing = 0;
  for (int each = 0; each < 24; ++each) {
    const double exits = static_cast<double>(out_[each]) / static_cast<double>(weight_) - mean_exits;
    level_swing += (level[each] - mean_level) * (level[each] - mean_level) / 24;
    exit_swing += exits * exits / 24;
  }
  const double by_chance = mean_exits / sample_size();
  if (!knows_rhythm() || exit_swing < 3 * by_chance) return std::nullopt;
  const double stay = std::sqrt(level_swing / (exit_swing - by_chance));
  // At the least, those who have just come are there.
  const double arrived = static_cast<double>(in_[before(hour)]) / static_cast<double>(weight_);
  return std::max(stay * mean_exits - mean_level + level[hour], arrived * std::min(stay, 1.0));
}

// Those who leave around the hour were inside, and by Little's law they are the rate of exits times the
// length of a stay. But a trickle of exits is usual in an empty place too, from guards and cleaners.
Habits::Stragglers Habits::stragglers_at(int hour) const {
  const double exits = sum_of(out_);
  if (!knows_rhythm() || exits == 0) return {};
  const std::array<double, 24> level = levels();
  const double visits = exits / static_cast<double>(weight_);
  const double stay = (sum_of(level) - 24 * std::ranges::min(level)) / visits;
  const double share =
      std::sqrt(static_cast<double>(out_[before(hour)]) * static_cast<double>(out_[hour])) / exits;
  constexpr double kTrickle = 0.03 / 24;
  return {stay * std::clamp(3 * (share - kTrickle), 0.0, share), stay * share};
}

double Habits::swing() const {
  const auto [lowest, highest] = std::ranges::minmax(levels());
  return highest - lowest;
}

double Habits::entries_an_hour() const {
  return weight_ == 0 ? 0 : sum_of(in_) / static_cast<double>(weight_) / 24;
}

void Habits::write(ByteWriter& out) const {
  out.number(days_seen_);
  if (days_seen_ == 0) return;
  out.integer(weight_);
  for (const Profile* profile : {&in_, &out_}) {
    for (const std::int64_t sum : *profile) out.integer(sum);
  }
  out.number(balances_.size());
  for (const auto& [entries, exits] : balances_) {
    out.integer(entries);
    out.integer(exits - entries);
  }
}

Habits Habits::read(ByteReader& in) {
  Habits habits;
  habits.days_seen_ = static_cast<int>(in.below(kDaysRemembered + 1));
  if (habits.days_seen_ == 0) return habits;
  habits.weight_ = in.integer();
  for (Profile* profile : {&habits.in_, &habits.out_}) {
    for (std::int64_t& sum : *profile) sum = in.integer();
  }
  habits.balances_.resize(in.below(kDaysRemembered + 1));
  for (auto& [entries, exits] : habits.balances_) {
    entries = in.integer();
    exits = entries + in.integer();
  }
  return habits;
}

}  // namespace headcount
