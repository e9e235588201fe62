#pragma once

#include <span>

#include "formats/files/table_reader.hpp"

namespace headcount::files {

/// The tables of one file.
struct LoadedFile {
  std::string name;  ///< Safe to print.
  std::vector<Table> tables;
};

/// Adds the file's rows to the draft. It reads the sheets that fit the first fitting layout, or else each
/// that has the needed columns, or else each that has columns for days. A refusal names the file, and sets
/// `question`.
Result<void> read_file(const LoadedFile& file, const LogOptions& options, std::span<const Layout> layouts,
                       const LogContext& context, LogDraft& draft, Question& question);

}  // namespace headcount::files
