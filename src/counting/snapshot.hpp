#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "counting/stays.hpp"

namespace headcount {

/// A site's serialized state after everything before `at`: enough to resume counting from there. `people` and
/// `sensors` are independent, and an empty string means that the site has none of that kind.
struct Snapshot {
  Instant at = kMinTime;
  std::string people;
  std::string sensors;

  /// The people inside plus the zones with a sensor count above 0 or an estimator.
  std::int64_t occupied = 0;

  /// Equal states have equal digests, in whatever order their people were written.
  std::string digest;
};

/// Visits everyone who is inside, with their stays. Throws DamagedData.
void each_person_inside(const Snapshot& snapshot, Zones& zones,
                        const std::function<void(std::string_view id, std::span<const Move> stays)>& visit);

}  // namespace headcount
