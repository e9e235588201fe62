#pragma once

#include <vector>

#include "counting/roster_merge.hpp"
#include "formats/json.hpp"

namespace headcount {

/// {person_id, name, groups, memberships: [{group, from, until}], cards: [{card_id, from, until, removed}]}.
/// `groups` are those at `now`.
json::object to_json(const Member& member, const TimeZone& zone, Instant now);

/// Reads the form that to_json writes. A card may also be just its id. The object's keys are the columns that
/// it has, and `path` names it in messages.
Result<ListedMember> read_member(const json::value& value, const TimeZone& zone, const std::string& path);

/// Reads {"people": [...]}, or the list alone. A person's keys are the columns that the list has for them.
Result<std::vector<ListedMember>> read_members(const json::value& document, const TimeZone& zone);

/// Reads {name, add_groups, remove_groups, memberships, add_cards, remove_cards}, each of which may be left
/// out.
Result<MemberEdit> read_member_edit(const json::value& value, const TimeZone& zone);

}  // namespace headcount
