#pragma once

// Each throws a BadOption that names the option.

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "redkit/errors.hpp"

namespace redkit {

inline void require(bool holds, std::string_view option, std::string_view problem) {
  if (!holds) throw BadOption(option, problem);
}

inline void check_positive(std::string_view option, Duration value) {
  require(value > Duration::zero() && value <= kLongest, option, "must be from 1 ms to 50 years");
}

inline void check_not_negative(std::string_view option, Duration value) {
  require(value >= Duration::zero() && value <= kLongest, option, "must be from 0 to 50 years");
}

template <class Integer>
void check_range(std::string_view option, Integer value, std::type_identity_t<Integer> least,
                 std::type_identity_t<Integer> most = std::numeric_limits<Integer>::max()) {
  if (value >= least && value <= most) return;
  const bool open = most == std::numeric_limits<Integer>::max();
  throw BadOption(option, open ? "must be at least " + std::to_string(least)
                               : "must be from " + std::to_string(least) + " to " + std::to_string(most));
}

/// A shorter lease could not be renewed in time.
inline void check_lease(std::string_view option, Duration value) {
  require(value >= Duration{50} && value <= kLongest, option, "must be from 50 ms to 50 years");
}

}  // namespace redkit
