#pragma once

#include <memory>
#include <string>

#include "counting/habits.hpp"

namespace headcount {

/// Watches one counter for an outage, by what is usual for it. Time is in the slots of its zone's day.
///
/// A counter is *silent* once it has seen nobody through three hours in which it always does, and until it
/// sees someone. It is *unbalanced* after a day whose share of entries was far from its usual share.
class CounterWatch {
 public:
  /// The slots from `from` up to `to`.
  struct Slots {
    int from = 0, to = 0;

    bool contains(int slot) const { return from <= slot && slot < to; }
  };

  explicit CounterWatch(std::string id) : id_(std::move(id)) {}

  const std::string& id() const { return id_; }
  bool silent() const { return silent_; }
  bool unbalanced() const { return past_->unbalanced; }
  /// Its usual crossings in a day.
  std::int64_t usual() const { return past_->crossings; }
  /// From the first to the last hour in which it is likely to see people today.
  Slots duty() const { return duty_; }
  /// Whether it has seen too little for too long to be worth remembering.
  bool forgettable() const;
  /// Whether it is new, and has seen enough today to have taken over from `old`.
  bool replaces(const CounterWatch& old) const;

  /// `first_hour` is the hour of the week in which the day's first slot lies. `closed` has a bit for each
  /// slot on a closed date.
  void begin_day(int first_hour, int slots, std::uint32_t closed);
  void cross(int slot, std::int64_t in, std::int64_t out);
  /// The slot at whose start it falls silent unless it sees someone first, or more than kSlots.
  int silent_at() const;
  /// Returns the slots that it is now known to have missed.
  Slots fall_silent();
  /// Learns from the day. Returns whether the day was unbalanced.
  bool end_day(int first_hour, int slots, std::uint32_t closed);

  void write(ByteWriter& out) const;
  /// `begin_day` must follow.
  static CounterWatch read(ByteReader& in);

 private:
  struct Past {
    /// For how many weeks in a row each hour of the week was busy, and how many days each hour of the day.
    std::array<std::uint8_t, 168> weeks{};
    std::array<std::uint8_t, 24> days{};
    std::vector<std::int64_t> balances;  ///< The latest days' imbalance for each 1,000 crossings.
    std::int64_t crossings = 0;
    int idle_days = 0;
    int age = 0;  ///< In days, until it is no longer new.
    bool unbalanced = false;
  };

  static const std::shared_ptr<const Past>& no_past();
  /// The slots since the last crossing in which it always sees people.
  std::uint32_t awaited() const {
    return last_slot_ + 1 >= kSlots ? 0 : always_ >> (last_slot_ + 1) << (last_slot_ + 1);
  }
  bool judge_balance(Past& past) const;

  std::string id_;
  std::shared_ptr<const Past> past_ = no_past();
  bool silent_ = false;
  int missed_before_ = 0;  ///< Hours that it missed on earlier days, since its last crossing.

  // Of today.
  std::array<std::uint32_t, kSlots> seen_{};
  std::int64_t in_ = 0, out_ = 0;
  int last_slot_ = -1;
  std::uint32_t always_ = 0;  ///< A bit for each slot.
  Slots duty_;
};

}  // namespace headcount
