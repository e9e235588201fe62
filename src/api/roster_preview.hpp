#pragma once

#include <span>

#include "counting/roster_merge.hpp"
#include "formats/json.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// What was read from a list of people, and how `change` would make the roster differ.
json::object preview_of(std::span<const ListedMember> listed, const RosterChange& change,
                        const Rulebook& rulebook, Instant now);

}  // namespace headcount
