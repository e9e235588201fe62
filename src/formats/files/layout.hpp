#pragma once

// A layout says how to recognise one product's export, and how to read it. docs/reference/layouts.md has the
// keys.

#include <map>
#include <string>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/header.hpp"
#include "formats/files/log_options.hpp"
#include "formats/files/refused_rows.hpp"

namespace headcount::files {

struct Layout {
  /// One form of the export. Headings and titles are kept as keys.
  struct Read {
    std::vector<std::vector<std::string>> headings;  ///< A header has one of each.
    std::vector<std::string> titles;
    /// For a file with no header: the name of each column, and whether it holds times rather than numbers.
    std::vector<std::pair<std::string, bool>> columns;
    std::map<std::string, std::vector<std::string>> values;  ///< All that some of those columns can hold.
    /// The headings of these fields, in place of the usual ones, as in Synonyms::names.
    std::vector<std::pair<Field, std::string>> names;
    std::vector<LeaveOut> leave_out;
    LogOptions flags;
    std::string note;
    bool punches = false, wide = false, sections = false;

    /// The result points into this object.
    std::vector<Synonyms> vocabulary() const;
    bool is_header(const Row& row) const;
    /// Whether the table has one of the titles, if any are asked for, and rows that fit any `columns`.
    bool fits_outline(const Table& table) const;
    /// Returns the first row that has all `columns`. Those before it are titles.
    std::size_t first_row_of(const Table& table) const;
  };

  /// Refuses with "bad_layout".
  static Result<Layout> of(std::string name, std::string text);

  std::string name, title;
  std::string text;  ///< The TOML that it was read from.
  std::vector<Read> reads;
};

/// Returns the layouts in `folder`, which may be empty for none, and then the built-in ones of other names.
Result<std::vector<Layout>> load_layouts(const std::string& folder);

/// Returns the text of a layout that reads files with this header as the flags do.
std::string layout_text(const std::vector<std::string>& headings, const LogOptions& flags);

}  // namespace headcount::files
