#pragma once

#include <optional>
#include <span>
#include <vector>

#include "history/history_reader.hpp"
#include "history/rollups.hpp"

namespace headcount {

struct Sheets {
  std::vector<Sheet> sheets;
  /// Some acknowledged events are not in the figures, because replaying them now would take too long.
  bool pending = false;
  bool too_many_rooms = false;  ///< Rooms were asked for, and only kMaxZones of them are in the sheets.
};

/// Returns the figures of each window for one subject, or without a subject for every zone. The windows must
/// be in order and not overlap. It reads archives and rollups where they fit a window, and replays only the
/// rest. "Every zone" leaves out rooms, except for those below the zone `rooms_below`.
Sheets gather_sheets(HistoryReader& past, std::span<const Window> windows,
                     const std::optional<Subject>& subject, const SlicePolicy& policy,
                     std::string_view rooms_below = "");

struct Stats {
  std::vector<Bucket> buckets;
  bool pending = false;
};

inline constexpr std::size_t kMaxBuckets = 100'000;
/// The memory that a query takes for each bucket. Most of it is the reply.
inline constexpr std::size_t kBytesABucket = 4096;

/// Fills in what the bucket takes from the settings.
void finish_bucket(Bucket& bucket, const Rulebook& rulebook);

/// Buckets stop at the site's clock. Refuses more than kMaxBuckets.
Result<Stats> stats_of(HistoryReader& past, const Subject& subject, Window window, Step step,
                       const SlicePolicy& policy);

}  // namespace headcount
