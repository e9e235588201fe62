#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace headcount {

/// How busy a zone is, in a word.
enum class Level : std::uint8_t { unknown, quiet, busy, full };

/// A zone is busy from half of its capacity. With no capacity, it is busy from half of its usual peak, and is
/// never full.
inline Level level_of(double count, std::optional<std::int64_t> capacity, double usual_peak) {
  constexpr double kFewestForBusy = 5;
  if (capacity && count >= static_cast<double>(*capacity)) return Level::full;
  const double busy_from =
      capacity ? static_cast<double>(*capacity) / 2 : std::max(usual_peak / 2, kFewestForBusy);
  return count >= busy_from ? Level::busy : Level::quiet;
}

inline std::string_view name_of(Level level) {
  return level == Level::quiet  ? "quiet"
         : level == Level::busy ? "busy"
         : level == Level::full ? "full"
                                : "unknown";
}

}  // namespace headcount
