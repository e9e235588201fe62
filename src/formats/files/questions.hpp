#pragma once

// The flags that may supply what a log's headings leave open, going by what its cells hold.

#include <string>

#include "formats/files/header.hpp"
#include "formats/files/log_options.hpp"

namespace headcount::files {

/// Returns the flag that maps the field to the column, by its heading if that is unique.
Flag map_flag(const Section& section, Field field, std::size_t column);
/// Returns the column's heading in quotes, or its number.
std::string column_name(const Section& section, std::size_t column);

Question ask_for_time(const Section& section);
/// For rows with neither a person nor a sensor's numbers.
Question ask_for_subject(const Section& section);
/// For rows that have no direction, or one in unknown words.
Question ask_for_direction(const Section& section, const Mapping& mapping, bool anonymous);
/// For rows whose times have no date.
Question ask_for_date(const Section& section);
/// For a column of durations whose unit is not known.
Question ask_for_unit(const Section& section, std::size_t column);

/// Whether a column's numbers look like a running total.
bool is_running_total(const Section& section, std::size_t column);

}  // namespace headcount::files
