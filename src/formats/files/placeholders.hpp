#pragma once

// What programs write in a cell to say that it is empty, and what spreadsheets add to an id.

#include <string_view>

#include "formats/files/fields.hpp"

namespace headcount::files {

/// Whether the cell stands for no value, as NULL, "--", "N/A" and a date of zeros do.
bool is_placeholder(std::string_view cell);

/// Whether the cell is a spreadsheet's error, such as "#REF!".
bool is_error_cell(std::string_view cell);

/// Returns the part of the cell that is the field's value, which is empty for a placeholder. A person or a
/// card loses a leading apostrophe and a trailing ".0". Numbers are left alone, since an empty one would
/// count as 0.
std::string_view value_in(std::string_view cell, Field field);

}  // namespace headcount::files
