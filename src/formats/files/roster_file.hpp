#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/problem.hpp"
#include "counting/roster_merge.hpp"
#include "formats/files/header.hpp"
#include "formats/files/list_options.hpp"

namespace headcount {

/// Reads a roster from CSV, xlsx, JSON or a OneRoster zip. The rows of one person merge into one member, and
/// members come in the order of their ids. A bare date is midnight in `zone`, and a card is held up to its
/// `until`, not on it. In a list with no ids, a name stands for the member of `known` who has it. Any bad row
/// refuses the whole roster, with a message that names its line. A refusal with the code "no_header" fills
/// `missing`.
Result<std::vector<ListedMember>> read_roster_file(std::string_view bytes, const ListOptions& options,
                                                   const TimeZone& zone, const Roster& known = {},
                                                   files::MissingColumns* missing = nullptr);

/// Puts those who are listed with no group into `group`, unless that is empty.
void give_group(std::span<ListedMember> members, const std::string& group);

}  // namespace headcount
