#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "counting/calendar.hpp"
#include "counting/problem.hpp"

namespace headcount {

namespace json = boost::json;

inline constexpr std::size_t kMaxJsonDepth = 32;

/// Parses one document; a byte order mark before it is ignored. A refusal has the code "not_json" and
/// says where the text went wrong.
Result<json::value> parse_json(std::string_view text, json::storage_ptr storage = {});
std::string to_text(const json::value& value);
/// Appends the text as a quoted JSON string.
void write_json_string(std::string& out, std::string_view text);
void write_json_number(std::string& out, std::int64_t number);

/// A string, or null for an empty one.
json::value text_or_null(std::string_view text);
json::value time_or_null(std::optional<Instant> time, const TimeZone& zone);

// Readers of typed values. Each refusal names `field`.

/// Reads a string, or a whole number as its digits, and cleans it with required_id.
Result<std::string> read_id(const json::value& value, std::string_view field);
/// Reads free text, which may be empty and is no longer than an id.
Result<std::string> read_name(const json::value& value, std::string_view field);
Result<std::int64_t> read_whole(const json::value& value, std::string_view field, std::int64_t least,
                                std::int64_t most);
Result<bool> read_flag(const json::value& value, std::string_view field);
Result<std::string_view> read_text(const json::value& value, std::string_view field);
/// Reads a string with parse_time, or a number with from_unix_time.
Result<Instant> read_time(const json::value& value, const TimeZone& zone, std::string_view field);

Result<Date> read_date(const json::value& value, std::string_view field);
Result<TimeOfDay> read_time_of_day(const json::value& value, std::string_view field);
Result<Duration> read_duration(const json::value& value, std::string_view field);
/// Returns the index of a string among `names`, in any letter case.
Result<unsigned> read_index(const json::value& value, std::string_view field,
                            std::span<const std::string_view> names);
/// `names` are in the order of the type's values.
template <class T>
Result<T> read_choice(const json::value& value, std::string_view field,
                      std::span<const std::string_view> names) {
  return read_index(value, field, names).map([](unsigned index) { return static_cast<T>(index); });
}

/// Reads an object's member with read_id. Returns an empty string if there is no such id.
std::string id_in(const json::value& object, std::string_view key);

/// Puts a value that was read into `target`, or passes on why it could not be read.
template <class Target, class T>
Result<void> store(Target& target, Result<T>&& read) {
  if (!read) return refuse(std::move(read.error()));
  target = *std::move(read);
  return {};
}

using FieldReader =
    std::function<Result<void>(std::string_view key, const json::value& value, const std::string& path)>;

/// Calls `read` for each member of an object that is not null, until one is refused. `path` names the
/// object in messages, and is empty for a whole document; `read` gets the member's own path.
Result<void> read_fields(const json::value& object, const std::string& path, const FieldReader& read);

/// Calls `read` for each item of an array, until one is refused.
Result<void> read_items(const json::value& array, std::string_view field,
                        const std::function<Result<void>(const json::value&)>& read);

/// The refusal of a key that is none of `known`.
tl::unexpected<Problem> unknown_field(std::string_view path, std::string_view known);

}  // namespace headcount
