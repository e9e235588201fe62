#pragma once

#include <string_view>

#include "history/past.hpp"

namespace headcount {

/// The figures of a zone ("" for the site) after everything at or before `time`. As in the live count, an
/// undeclared zone is listed until it has been empty for a whole period.
Occupancy occupancy_at(Past& past, std::string_view zone_id, Instant time);

}  // namespace headcount
