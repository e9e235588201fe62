#pragma once

// Figures of many zones at once, and of opening hours alone.

#include "history/stats.hpp"

namespace headcount {

struct UsageQuery {
  enum class Scope : std::uint8_t {
    one,    ///< The subject alone.
    all,    ///< The subject, and then every zone below it.
    rooms,  ///< The zones at or below the subject that have no zone below them.
  };

  Subject subject;
  Scope scope = Scope::one;
  /// Only each zone's opening hours count, by today's settings. A bucket with none is left out.
  bool open_only = false;
  Window window;
  Step step;
};

/// Returns the buckets window by window, and within one in the order of Occupancy::zones. A declared zone is
/// there even if it was never used. Refuses more than kMaxBuckets.
Result<Stats> usage_of(HistoryReader& past, UsageQuery query, const SlicePolicy& policy);

}  // namespace headcount
