#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "counting/problem.hpp"

namespace headcount {

inline constexpr std::size_t kMaxIdBytes = 256;
/// The most zones in use at once. A zone is in use if it is declared or has someone inside.
inline constexpr std::size_t kMaxZones = 100'000;
inline constexpr std::size_t kMaxZoneRules = 1'000;
/// An occupancy lists at most this many empty undeclared zones, preferring the most recently used.
inline constexpr std::size_t kMostEmptyZonesListed = 100;
inline constexpr std::size_t kMaxZoneDepth = 32;
inline constexpr std::size_t kMaxRollCall = 100'000;
/// The most sessions that one person may have open. Each of the person's events is compared with all of them.
inline constexpr std::size_t kMaxSessions = 1'000;
inline constexpr std::size_t kMaxPeriodsPerDay = 48;

/// The most that one event may give as `in`, `out` or `count`.
inline constexpr std::int64_t kMaxHeads = 1'000'000'000;
/// The largest running total: the last whole number that every JSON reader holds exactly.
inline constexpr std::int64_t kMaxTotal = std::int64_t{1} << 53;

/// How far ahead of the clock an event may be.
inline constexpr std::chrono::minutes kMaxLead{5};
/// The longest stay, by `expires_at` or by TTL.
inline constexpr std::chrono::days kMaxStay{400};
inline constexpr std::chrono::hours kLongestHeartbeatTtl{24};

inline Problem too_many_buckets(std::size_t most) {
  return {"too_many_buckets",
          "that is more than " + std::to_string(most) + " buckets; choose a shorter window or a longer `by`"};
}

inline Problem too_many_zones() {
  return {"too_many_zones", "zone_id names a new zone, and a site has at most " + std::to_string(kMaxZones) +
                                " in use at once"};
}

}  // namespace headcount
