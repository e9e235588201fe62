#pragma once

#include <vector>

#include "counting/roster_merge.hpp"

namespace headcount::files {

/// Gives a file's groups and people the spellings that the roster has, so that a group in another letter
/// case, or a person whose id has lost its leading zeros, does not become a second one. Unless the file is to
/// `replace` the roster, it refuses a new id for someone whom the roster knows only by name.
Result<void> adopt_spellings(std::vector<ListedMember>& members, const Roster& roster, bool replace);

}  // namespace headcount::files
