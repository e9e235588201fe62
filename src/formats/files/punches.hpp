#pragma once

// Gives a time clock's punches their directions.

#include <cstddef>
#include <cstdint>

#include "counting/settings.hpp"
#include "formats/files/event_queue.hpp"

namespace headcount::files {

/// The `seq` of a queued punch whose row has said its direction.
inline constexpr std::int64_t kDirectedPunch = INT64_MIN;

struct Punched {
  std::size_t repeats = 0;  ///< Left out for coming within a minute of the last punch that counted.
  std::size_t nights = 0;   ///< Shifts that were taken to end on the next day.
  bool zones_dropped = false;
};

/// Adds each punch to `events` as in, out, in, for each person and zone, starting afresh in each period. A
/// punch keeps a direction that its row or its device's settings give. Where periods are whole days, two
/// punches that would each be left over make a night shift.
///
/// If `zones_are_guessed` and the punches pair up much better without their zones, those are only where
/// people happened to punch, and all go to the main zone.
Punched add_punches(EventQueue& punches, const SiteSettings& settings, bool zones_are_guessed,
                    EventQueue& events);

}  // namespace headcount::files
