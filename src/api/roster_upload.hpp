#pragma once

#include "api/call.hpp"
#include "counting/roster_merge.hpp"

namespace headcount {

/// Reads the people that a call sends: JSON in the form that GET gives, or else a file.
std::vector<ListedMember> members_sent(const Call& call, const TimeZone& zone);

}  // namespace headcount
