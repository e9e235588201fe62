#pragma once

// The promises that several targets hold the parsers to.

#include <span>
#include <string_view>

#include "counting/calendar.hpp"
#include "counting/event.hpp"
#include "counting/problem.hpp"
#include "formats/files/log_reader.hpp"

namespace headcount::fuzz {

/// Aborts unless the promise holds. `detail` is printed with it.
void require(bool holds, std::string_view promise, std::string_view detail = "");

bool is_utf8(std::string_view text);

/// A refusal has a code, and a message that is UTF-8.
void check_refusal(const Problem& problem);

/// Whether there is a value. A refusal is checked.
template <class T>
bool accepted(const Result<T>& result) {
  if (!result) check_refusal(result.error());
  return result.has_value();
}

/// Takes what stands before the next form feed off `input`, for targets whose input has several parts.
std::string_view take_part(std::string_view& input);

/// UTC, and zones with a half-hour clock change, a skipped day and an offset with seconds in it.
std::span<const TimeZone> awkward_zones();

/// A site with clock changes, whose devices "back", "gate" and "slow" are corrected.
const SiteSettings& site();

/// An event that a parser made reads back from its JSON as itself.
void check_event(const Event& event);

/// Reads a file as a log. Every event is timely and in order, and every rejected row has a message.
void check_log(std::string_view bytes, const files::LogOptions& options,
               const std::vector<files::Layout>* layouts = nullptr);

/// Reads a file as a roster. Every member reads back from JSON as the same.
void check_roster(std::string_view bytes, const std::vector<std::string>& map);

/// Reads a file's tables, whose cells must be trimmed UTF-8, and then checks it as a log and as a roster.
void check_file(std::string_view bytes);

}  // namespace headcount::fuzz
