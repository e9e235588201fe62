#pragma once

#include <vector>

#include "counting/calendar.hpp"
#include "counting/roster_merge.hpp"
#include "formats/files/oneroster_tables.hpp"
#include "formats/files/written_time.hpp"

namespace headcount::files {

/// Returns the students of a OneRoster 1.1 or 1.2 bundle in the order of their ids, each in the groups of
/// their classes. The mapping applies to users.csv, which `tables` must have.
Result<std::vector<ListedMember>> read_oneroster(const OneRosterTables& tables, const Mapping& mapping,
                                                 std::optional<DateOrder> order, const TimeZone& zone);

/// Whether the bundle's manifest says that it lists only what has changed.
bool is_oneroster_delta(const OneRosterTables& tables);

}  // namespace headcount::files
