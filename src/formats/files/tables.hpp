#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/csv_table.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

/// The bytes of a file, or of standard input for "-". At most kMaxFileBytes.
Result<std::string> load_file(const std::string& path);

/// Converts text in `encoding` to UTF-8, without a byte order mark.
Result<std::string> decode_text(std::string_view bytes, const std::string& encoding);

inline bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

/// Returns a file's non-empty tables: one for CSV or JSON in `encoding`, or one for each sheet of a workbook.
/// The format is detected from the content, not the name. Refuses a file that has no table.
Result<std::vector<Table>> read_tables(std::string_view bytes, const std::string& encoding,
                                       const KnownName& known);

}  // namespace headcount::files
