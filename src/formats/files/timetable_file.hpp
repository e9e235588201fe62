#pragma once

#include <span>
#include <string>
#include <string_view>

#include "counting/rulebook.hpp"
#include "formats/files/header.hpp"
#include "formats/files/list_options.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// Reads a timetable from CSV, xlsx or iCalendar. Groups, rooms and teachers get the spelling that the site
/// or `key_names` has for them. A file with no lessons is refused. A refusal with the code "no_header" fills
/// `missing`.
Result<ListedTimetable> read_timetable_file(std::string_view bytes, const ListOptions& options,
                                            const Rulebook& site, std::span<const std::string> key_names,
                                            MissingColumns& missing);

}  // namespace headcount::files
