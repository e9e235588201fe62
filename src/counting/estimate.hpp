#pragma once

// What a zone's sensors say at one moment, and how sure that is. docs/estimates.md has the method.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "counting/time.hpp"

namespace headcount {

/// A count in each of its forms. Under plain arithmetic they are all the same.
struct Heads {
  std::int64_t count = 0;
  std::int64_t low = 0, high = 0;  ///< Meant to hold the truth 9 times in 10.
  std::int64_t counted = 0;        ///< Entries less exits, with nothing learned or spread.
  std::int64_t as_shown = 0;       ///< The count without hindsight.

  static Heads exactly(std::int64_t count) { return {count, count, count, count, count}; }

  /// Sets `count`, `low` and `high`.
  void spread(double level, double variance) {
    // A little more than a normal distribution needs, since counters have bad days.
    const double margin = 1.8 * std::sqrt(variance);
    count = std::llround(level);
    low = std::llround(std::max(0.0, level - margin));
    high = std::llround(level + margin);
  }

  bool operator==(const Heads&) const = default;
};

/// The usual daily crossings of the counters that should be seeing people now, and of those among them that
/// are out of order.
struct Traffic {
  std::int64_t usual = 0;
  std::int64_t lost = 0;

  bool operator==(const Traffic&) const = default;
};

/// What an estimate rests on, for explaining it.
struct Basis {
  Window day;  ///< From one settling to the next.
  int days_learned = 0;
  /// Each counted entry, or exit, is taken for so many.
  double in_gain = 1, out_gain = 1;
  bool empties = true;
  /// The counters see nobody leave, so the count is only the most that there can be.
  bool entries_only = false;
  std::int64_t usual_swing = 0;  ///< From the usual count at its lowest to that at its highest.
  /// The counters that see nobody, and those whose balance changed on the last day. "" is the events with no
  /// device.
  std::vector<std::string> silent, unbalanced;

  bool operator==(const Basis&) const = default;
};

struct Estimate {
  Heads heads;
  Traffic traffic;
  std::shared_ptr<const Basis> basis;  ///< Null under plain arithmetic.

  bool silent() const { return basis && !basis->silent.empty(); }
  bool entries_only() const { return basis && basis->entries_only; }
  /// Whether the count may be only the missed exits of a crowd that has left.
  bool may_be_residue() const {
    return basis && 5 * heads.count <= basis->usual_swing &&
           2 * heads.count <= 3 * (heads.high - heads.count);
  }
  /// Returns the heads, with a range that also covers those whom the counters cannot see.
  Heads shown() const {
    Heads wider = heads;
    if (entries_only()) wider.low = 0;
    if (traffic.lost == 0) return wider;
    const auto hidden = std::llround(2 * static_cast<double>(basis->usual_swing) *
                                     static_cast<double>(traffic.lost) / static_cast<double>(traffic.usual));
    wider.low = std::max<std::int64_t>(0, wider.low - hidden);
    wider.high += hidden;
    return wider;
  }
  /// Whether a reader of live counts would see no difference.
  bool looks_like(const Estimate& other) const {
    return heads == other.heads && shown() == other.shown() &&
           (basis == other.basis || (basis && other.basis && *basis == *other.basis));
  }
};

/// Whether a zone is being used.
enum class Use : std::uint8_t { idle, in_use, unknown };

/// `traffic` is that of the zone and those below it.
inline Use use_of(std::int64_t count, std::int64_t identified, const Estimate& own, Traffic traffic) {
  if (own.entries_only() || 2 * traffic.lost > traffic.usual) return Use::unknown;
  const bool residue = identified == 0 && count == own.heads.count && own.may_be_residue();
  return count == 0 || residue ? Use::idle : Use::in_use;
}

}  // namespace headcount
