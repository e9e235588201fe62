#pragma once

#include <algorithm>
#include <cstdint>
#include <stop_token>

#include "redkit/time.hpp"

namespace redkit {

/// Longer than any wait, and short enough that no sum with a time overflows.
inline constexpr Duration kLongest = std::chrono::hours{24 * 365 * 50};

inline Moment now() { return std::chrono::steady_clock::now(); }
inline Moment after(Duration wait) { return now() + std::clamp(wait, Duration::zero(), kLongest); }
inline Duration until(Moment moment) { return std::max(std::chrono::ceil<Duration>(moment - now()), {}); }

inline std::int64_t unix_ms(Time time) {
  return std::chrono::floor<Duration>(time.time_since_epoch()).count();
}

/// False if `stop` fired.
bool sleep_until(Moment moment, const std::stop_token& stop);

/// One of a run of Periods, in Unix milliseconds.
struct Period {
  Period(const Periods& periods, Time time);

  std::int64_t start, end, expiry;
};

/// Throws BadOption.
void check_periods(const Periods& periods);

}  // namespace redkit
