#pragma once

// What the uploads of rosters and timetables share.

#include "api/call.hpp"
#include "counting/roster_merge.hpp"
#include "formats/files/header.hpp"
#include "formats/files/list_options.hpp"

namespace headcount {

/// Reads the parameters that say how to read the file.
ListOptions list_options(const Call& call, bool replace);

/// Returns a refusal that also has `missing` and `columns`, if its cause is a column that was not found.
Refusal refusal_of_file(Problem problem, const files::MissingColumns& missing);

/// Like `need`, for the result of a reader that fills `missing`.
template <class T>
T need_columns(Result<T> result, const files::MissingColumns& missing) {
  if (!result) throw refusal_of_file(std::move(result.error()), missing);
  return *std::move(result);
}

/// Reads the people that a call sends: JSON in the form that GET gives, or else a file.
std::vector<ListedMember> members_sent(const Call& call, const TimeZone& zone);

}  // namespace headcount
