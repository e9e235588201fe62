#pragma once

// Some devices report the same people in two ways, and in separate messages. This finds the reports that must
// give way, from what the journal has of the same device:
//
//     an interval's crossings   give way to   totals that were sent during that interval
//     an area's count           gives way to  the device's lines, if these count into the same zone

#include <span>
#include <vector>

#include "storage/journal.hpp"

namespace headcount {

/// An event that may have to give way.
struct Overlap {
  std::size_t place = 0;
  /// How far back from the event the other report would be.
  Duration reach{};
  /// Set for an area that nobody has given a zone. It gives way to the lines of any device in its zone.
  bool unplaced = false;
};

/// A door can be unused, and its line unreported, for this long.
inline constexpr std::chrono::hours kAreaReach{24};

/// Returns the places of those `candidates` that give way to a stored event or to another of `events`.
/// Stamped events are taken to be of `now`. Throws StoreError.
std::vector<std::size_t> find_overlaps(Journal& journal, const SiteHead& head, std::span<const Event> events,
                                       std::span<const Overlap> candidates, Instant now);

}  // namespace headcount
