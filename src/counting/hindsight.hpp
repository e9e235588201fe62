#pragma once

// Revises estimates with what came after them.
//
// Between two anchors the count can be worked out twice: forwards from the first, and backwards from the
// second. Hindsight weighs the two by how many crossings lie on either side, which spreads the imbalance over
// the crossings. It revises a day once that has settled, and before then only up to a count that was made by
// hand.
//
// The forward count is in each snapshot, so the revision of a moment needs no event from before it.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "counting/bytes.hpp"
#include "counting/estimator.hpp"

namespace headcount {

/// The revisions of a stretch of time. It is immutable once made.
class Hindsight {
 public:
  /// The revisions of one zone.
  class Timeline {
   public:
    /// Revises the estimate of that time, and returns when the revision next changes.
    Instant revise(Estimate& estimate, Instant time) const;

   private:
    friend class Hindsight;
    friend class HindsightMaker;
    struct Revision {
      Instant from;
      std::int64_t count = -1, low = 0, high = 0;  ///< A negative count leaves the estimate as it is.
    };

    std::vector<Revision> revisions_;
    std::map<Instant, std::int64_t> lost_;  ///< From each time on, the traffic that was found to be lost.
  };

  /// The time for which the revisions are complete.
  Window span() const { return span_; }
  /// The latest count by hand that has revised a day which is not over, or kMinTime.
  Instant last_hand_count() const { return last_hand_count_; }
  const std::map<std::string, Timeline, std::less<>>& zones() const { return zones_; }

  /// Returns the revisions that bear on `window`, which must lie within the span.
  std::string pack(Window window) const;
  /// Reads what `pack` gave for that window. Throws DamagedData.
  static std::shared_ptr<const Hindsight> unpack(std::string_view bytes, Window window);

 private:
  friend class HindsightMaker;

  Window span_;
  Instant last_hand_count_ = kMinTime;
  std::map<std::string, Timeline, std::less<>> zones_;
};

using SharedHindsight = std::shared_ptr<const Hindsight>;

}  // namespace headcount
