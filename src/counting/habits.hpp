#pragma once

// What a zone's past days teach: how much its counters miss, when it is emptiest, and how many stay then.

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "counting/bytes.hpp"
#include "counting/opening_hours.hpp"

namespace headcount {

/// The most hours from one settling to the next. Those hours are a day's *slots*.
inline constexpr int kSlots = 32;

/// Fewer crossings than this in a day are a handful, from which nothing is learned or spread.
inline constexpr std::int64_t kHandful = 40;

/// Whether counters that miss people can explain the difference. If not, one direction is not being counted.
inline bool nearly_balanced(double in, double out) { return 2 * std::min(in, out) >= std::max(in, out); }

/// A zone's crossings from one settling to the next.
struct DayFlows {
  int first_hour = 0;  ///< On the wall clock.
  int slots = 24;
  std::array<std::uint32_t, kSlots> in{}, out{};

  std::int64_t entries() const;
  std::int64_t exits() const;
};

/// All of it is whole numbers that fade, so two histories that differ on one day soon have equal habits
/// again. That is what lets the replay of a late event stop.
class Habits {
 public:
  struct Drift {
    double in_gain = 1, out_gain = 1;
    double chance = 0;  ///< The variance that each crossing adds by chance.
    double doubt = 0;   ///< How far off the gains may be, for each crossing.
    int days = 0;
    /// The usual imbalance for each crossing, if it is beyond chance over all the days. The gains may make up
    /// only a part.
    double bias = 0;

    /// Counters that miss more people one way also miss some both ways, which no balance shows. This is the
    /// standard deviation that those add for each person inside.
    double unnoticed() const { return std::abs(out_gain - in_gain) / 2; }
    double applied() const { return (out_gain - in_gain) / (out_gain + in_gain); }
  };

  /// The balance of a day that is not `sound` says nothing about the counters' usual drift.
  void learn(const DayFlows& day, bool sound);

  /// Drops the first two days of a zone that never empties. Its counter started at some hour, and missed the
  /// entries of those who were inside.
  void forget_first_days();

  Drift drift() const;

  /// Whether no day has had enough crossings to learn from.
  bool empty() const { return days_seen_ == 0; }
  /// Whether it has seen enough days to know the zone's rhythm.
  bool knows_rhythm() const { return days_seen_ >= kFewestDays; }
  /// The hour at which to settle. It is one of the `closed` hours if there are any, and stays at `present`
  /// unless another is clearly better.
  int emptiest_hour(std::optional<int> present, HoursOfDay closed) const;
  /// Whether people usually keep arriving up to this hour, so that the zone is not empty then.
  bool is_in_use_at(int hour) const;
  /// How many are usually inside at this hour, if the flows show it.
  std::optional<double> level_at(int hour) const;
  /// In a zone that nearly empties, how many stay at this hour for each entry of the day.
  struct Stragglers {
    double likely = 0, at_most = 0;
  };
  Stragglers stragglers_at(int hour) const;
  double entries_an_hour() const;
  /// From the usual count at its lowest to that at its highest.
  double swing() const;

  void write(ByteWriter& out) const;
  static Habits read(ByteReader& in);

 private:
  static constexpr int kFewestDays = 3;
  using Profile = std::array<std::int64_t, 24>;

  /// The usual count at the start of each hour, relative to midnight's.
  std::array<double, 24> levels() const;
  /// As how many days the profiles are worth.
  double sample_size() const;

  /// The entries and exits of the latest sound days, oldest first.
  std::vector<std::pair<std::int64_t, std::int64_t>> balances_;
  // Fading sums by hour of the day. Divided by `weight_`, they are a day's means.
  Profile in_{}, out_{};
  std::int64_t weight_ = 0;
  int days_seen_ = 0;
};

/// The middle value, or the higher of the two in the middle. There must be one.
double median_of(std::vector<double> values);

}  // namespace headcount
