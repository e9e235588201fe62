#pragma once

#include <string>
#include <vector>

#include "history/past.hpp"
#include "journal/musters.hpp"

namespace headcount {

/// Those whose stay in the zone ("" for the site) ran out in the current period with no exit, unless they
/// have since been seen elsewhere or to leave. By id. Some may be inside again.
std::vector<Muster::Person> expired_today(Past& past, const std::string& zone_id);

}  // namespace headcount
