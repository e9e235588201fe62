#pragma once

#include "counting/forecast.hpp"
#include "history/stats.hpp"

namespace headcount {

/// A zone's forecast.
struct Outlook {
  struct Hour {
    Window window;
    std::optional<Expectation> expectation;
  };
  /// The next clear change in how busy the zone is.
  struct Turn {
    bool quieter = false;
    Instant from;
  };

  std::vector<Hour> hours;
  std::optional<Turn> turn;
  double usual_peak = 0;  ///< The highest hourly mean of the last four weeks.
  bool pending = false;
};

/// Forecasts the hours from the site's clock to `to`, which must be at most kLongestForecast later.
Outlook outlook_of(HistoryReader& past, const std::string& zone_id, Instant to, const SlicePolicy& policy);

}  // namespace headcount
