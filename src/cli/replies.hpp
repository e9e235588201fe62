#pragma once

// What the commands that talk to a server share: their flags, and the way from a reply to a table.

#include <initializer_list>
#include <string>

#include "cli/client.hpp"
#include "cli/server_flags.hpp"
#include "cli/text_table.hpp"

namespace headcount {

using Parameters = std::initializer_list<std::pair<std::string_view, std::string>>;

/// A route with those of the parameters that are not empty.
std::string with_query(std::string route, Parameters parameters);

/// The rows under `key` of a route's pages, up to `most`, as one reply. Its `next_cursor` says if there are
/// more.
Result<json::object> all_pages(SiteClient& client, const std::string& route, std::string_view key,
                               std::size_t most);

// A reply's members, whatever it holds.

/// Empty for null.
std::string text_in(const json::value& row, std::string_view key);
bool flag_in(const json::value& row, std::string_view key);
const json::array& rows_in(const json::value& reply, std::string_view key);

/// "2026-03-14 08:30:05", of a time in a reply.
std::string time_in(const json::value& row, std::string_view key);

// What people type in place of what the API takes.

/// A bare "10:05" is on the site's date of today. Any other text is left as it is.
Result<std::string> dated(SiteClient& client, const std::string& time);

/// The id of the person on the roster with that name; empty if there is none. Refuses a name that is shared.
Result<std::string> person_named(SiteClient& client, const std::string& name);

/// To the API an unknown zone is an empty one. This says on standard error that it may be mistyped.
void warn_of_unknown_zone(SiteClient& client, const std::string& zone_id);

/// Prints the document or the text, as --format says, and returns `status`.
int answer(const ServerFlags& flags, const json::value& document, std::string_view text, int status);

}  // namespace headcount
