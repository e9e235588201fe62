#pragma once

// Forecasts a zone's mean count, hour by hour.
//
// It starts from the usual count for that hour of the week, and adds corrections: for how the last hours and
// the last day went against their usual, and for what the latest days were like. How much each correction is
// worth so many hours ahead is fitted to the zone's own last four weeks. So a library, whose busy mornings
// have busy afternoons, gets large corrections, and a lecture hall gets almost none.

#include <chrono>
#include <optional>
#include <span>
#include <vector>

namespace headcount {

using LocalHour = std::chrono::local_time<std::chrono::hours>;

/// A forecast reads so much of the past, and reaches so far ahead.
inline constexpr std::chrono::weeks kForecastMemory{8};
inline constexpr std::chrono::weeks kLongestForecast{1};

struct Expectation {
  double expected = 0;
  double low = 0, high = 0;  ///< Meant to hold the outcome 9 times in 10.
};

/// The mean count of each hour on the wall clock. An hour with no data has none.
struct HourlyCounts {
  LocalHour from;
  std::vector<std::optional<double>> means;
};

/// The part of the present hour that has passed.
struct HourSoFar {
  /// A few minutes say too little about their hour.
  static constexpr double kLeastShare = 0.2;

  double share = 0;
  double mean = 0;
  double rise = 0;  ///< By how much the mean of the rest of this hour usually exceeds that of this part.
};

/// Returns an expectation for each of the `hours` that follow the past, beginning with the present one. An
/// hour has none if the past holds no such time of day.
std::vector<std::optional<Expectation>> forecast(const HourlyCounts& past, HourSoFar present,
                                                 std::size_t hours);

}  // namespace headcount
