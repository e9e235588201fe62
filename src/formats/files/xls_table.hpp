#pragma once

#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

/// Whether the bytes begin as a workbook of Excel 2003 or earlier does.
bool is_xls(std::string_view bytes);

/// Reads such a workbook's sheets, as read_xlsx_tables does and within the same limits. A formula or an error
/// gives an empty cell, since the library reads neither.
///
/// The library allocates whatever a file declares, and trusts its offsets. So it runs in a child process with
/// limits on memory and time, where a damaged file can do no harm.
Result<std::vector<Table>> read_xls_tables(std::string_view bytes);

}  // namespace headcount::files
