#pragma once

// One zone's sensor count under `reset = "auto"`, from the events up to a moment. counting/hindsight.hpp
// revises it with later ones.
//
// A zone's *day* runs from one *settling* to the next, which is at the hour when the zone is emptiest. Within
// a day the count is entries less exits, scaled by what earlier days have taught. An *anchor* is a moment at
// which the count is known: a count event, a settling, or the end of a TTL. Doubt grows with each crossing
// since.

#include <absl/container/inlined_vector.h>

#include <span>

#include "counting/counter_watch.hpp"
#include "counting/estimate.hpp"
#include "counting/zones.hpp"

namespace headcount {

/// What an estimator has done, in the terms that hindsight needs.
struct Trail {
  struct Anchor {
    double level = 0, variance = 0;
    /// Whether the crossings since the last anchor can explain the difference, so that it is spread over
    /// them.
    bool spreads = false;
    /// If not, the level is taken to have held from this time.
    Instant holds_from = kNever;
    bool by_hand = false;
  };
  enum class End : std::uint8_t { none, settled, abandoned };

  /// An instant's anchor comes before its crossings.
  struct Step {
    Instant time;
    std::optional<Anchor> anchor;
    double net = 0, crossings = 0;
    // The estimator's state afterwards.
    double level = 0, since_anchor = 0, chance = 0, unnoticed = 0, anchor_variance = 0;
    End day_end = End::none;
  };

  /// A time in which a counter turned out to be out of order.
  struct Outage {
    Window window;
    std::int64_t usual = 0;  ///< The counter's daily crossings.
  };

  /// Whether so many crossings can explain that a count event found `fewer` people. To explain more, most of
  /// them would have to be false. More likely people left unseen.
  static bool can_spread(double fewer, double crossings) { return 2 * fewer <= crossings; }

  std::vector<Step> steps;
  std::vector<Outage> outages;
};

class Estimator {
 public:
  struct Flow {
    std::string_view counter;
    std::int64_t in = 0, out = 0;
  };
  struct Counted {
    std::int64_t count = 0;
    bool by_hand = false;
  };

  /// Starts the day that holds `time`, with so many inside.
  Estimator(Instant time, std::int64_t count, ZoneIndex zone, Zones& zones);

  // Each `trail` may be null.

  /// Applies the readings of one instant, which is later than any before.
  void apply(Instant time, std::optional<Counted> counted, std::span<const Flow> flows, Trail* trail);
  /// Empties the zone, because nobody has come for a whole TTL.
  void time_out(Instant time, Trail* trail);

  /// When the day ends, or the watch on a counter changes.
  Instant next_change() const;
  /// Makes that change. Returns false if the zone is now empty and has nothing worth remembering.
  bool change(ZoneIndex zone, Zones& zones, Trail* trail);

  /// Whether the zone is empty, has learned nothing, and has shown no mistake of a counter to learn from.
  bool is_finished() const;

  std::int64_t count() const { return std::llround(level_); }
  Estimate estimate() const;
  /// The state, as a step that changes nothing.
  Trail::Step step_at(Instant time) const;
  /// When hindsight will next revise the day so far, if it can at all.
  std::optional<Instant> revised_at() const;

  void write(ByteWriter& out) const;
  static Estimator read(ByteReader& in);

 private:
  /// A zone that has more counters watches the first ones that it meets.
  static constexpr std::size_t kMostCounters = 64;

  Estimator() = default;

  Instant start_of(int slot) const { return day_.from + std::chrono::hours{slot}; }
  double variance() const;
  bool can_explain(double level) const;
  /// The level at the end of the day, with the day's flows already learned. `is_new` says that no
  /// earlier day was.
  Trail::Anchor settled_level(ZoneIndex zone, Zones& zones, bool is_new);
  /// Weighs the present level against the usual one, each by how far it can be trusted.
  Trail::Anchor level_near(double usual) const;
  /// The level of a zone that never empties, and whose flows do not show how many stay.
  Trail::Anchor carried_level(Duration max_stay, std::int64_t unscaled);
  bool settle(ZoneIndex zone, Zones& zones, Trail* trail);
  void anchor(Instant time, const Trail::Anchor& known);
  void begin_day(Instant from, int hour, const Epoch& epoch);
  /// Works out all that follows from the stored state at the start of a day.
  void prepare_day();
  void describe();
  bool is_replaced(const CounterWatch& counter) const;
  void drop_replaced_counters();

  Window day_;
  int hour_of_week_ = 0;            ///< Of the day's start, on the wall clock.
  std::uint32_t closed_slots_ = 0;  ///< A bit for each slot on a date when the site is closed.
  int slot_ = 0;                    ///< The slot of the last change.
  DayFlows flows_;
  bool had_outage_ = false;

  double level_ = 0;
  std::int64_t counted_ = 0;
  Instant last_step_;
  // Since the last anchor.
  double anchor_variance_ = 0;
  std::int64_t anchor_count_ = 0, in_ = 0, out_ = 0;
  Instant counted_at_ = kMinTime;  ///< The day's last count event.

  /// In a zone that never empties: the level at the end of the last day that had a count event, and for how
  /// many more days that is believed.
  std::int64_t known_level_ = 0;
  int known_for_ = 0;
  bool empties_ = true;
  bool entries_only_ = false;
  int nights_in_use_ =
      0;  ///< Rises with each settling at which people were arriving, and falls with each other.
  std::int64_t unscaled_ =
      0;  ///< The crossings that the level carries on from days before any drift was learned.

  std::shared_ptr<const Habits> habits_;
  absl::InlinedVector<CounterWatch, 1> counters_;  ///< By id.

  // These are not stored.
  Habits::Drift drift_;
  std::shared_ptr<const Basis> basis_;
};

}  // namespace headcount
