#pragma once

#include <optional>
#include <string_view>

#include "counting/time.hpp"

namespace headcount::files {

/// Reads "H:M:S", "D:H:M:S", "1 hr 5 min", or a bare number of `unit`s. "1:30" may be hours or minutes, so it
/// is read only if `unit` is one of those.
std::optional<Duration> scan_duration(std::string_view text, Duration unit);

/// Returns the unit that a heading such as "Duration (minutes)" names.
std::optional<Duration> unit_in(std::string_view heading);

}  // namespace headcount::files
