#pragma once

#include <span>
#include <string_view>

#include "formats/files/header.hpp"
#include "formats/files/list_options.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// Reads a spreadsheet with a row for each weekly or dated lesson. Any bad row refuses the whole file. A
/// refusal with the code "no_header" fills `missing`.
Result<ListedTimetable> read_timetable_sheets(std::string_view bytes, const ListOptions& options,
                                              SiteNames& names, MissingColumns& missing);

/// Returns the refusal of a timetable that has no columns for these fields.
Problem no_timetable_columns(std::span<const Field> fields);

}  // namespace headcount::files
