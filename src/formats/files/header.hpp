#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/columns.hpp"
#include "formats/files/fields.hpp"
#include "formats/files/mapping.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

/// What a page needs in order to ask for the columns that were not found.
struct MissingColumns {
  std::vector<std::string> fields;  ///< As --map names them.
  std::vector<std::string> headings;
};

/// A header and the rows under it, which start at `first_row` of the table.
struct Section {
  const Table* table = nullptr;
  std::size_t first_row = 0;
  Columns columns;
  std::size_t end_row = SIZE_MAX;
  /// Each further column that could as well be a field.
  std::vector<std::pair<Field, std::size_t>> rivals;
  /// What names a row's person where its own column is empty, the best first. Each is one column, or two to
  /// join.
  std::vector<std::vector<std::size_t>> stand_ins;

  std::size_t end() const { return std::min(end_row, table->size()); }
  /// The number of columns, also where there is no header.
  std::size_t width() const;
  /// Returns the first few cells of a column that are neither empty nor placeholders.
  std::vector<std::string_view> sample(std::size_t column) const;
  /// Refuses a row that could not be split, or whose cells may have shifted past the header.
  Result<void> check_shape(const Row& row) const;
  /// Returns "line 3", with the sheet's name if there is one.
  std::string place_of(const Row& row) const;
  /// Visits each row, except repeats of the header and its titles. The first refusal ends the visit, and its
  /// message gains the row's place.
  Result<void> each_row(const std::function<Result<void>(const Row&, const Values&)>& visit) const;
  /// Returns the header's cells, without the empty ones at its end.
  std::vector<std::string> headings() const;
  /// Describes the columns that were taken for a field of another name, for the user to check. May be empty.
  std::string describe(Vocabulary vocabulary) const;
};

/// Finds headers, and in them the columns of the fields that the mapping leaves open.
class HeaderFinder {
 public:
  /// Drops the fields and rivals that do not go with the rest. Refuses with the code "no_header" if some are
  /// missing.
  using Settle = std::function<Result<void>(Section&)>;

  /// The mapping must outlive the finder and its sections.
  HeaderFinder(const Mapping& mapping, Vocabulary vocabulary, Settle settle);

  /// Whether a cell is the name of any column that matters.
  bool knows(std::string_view cell) const;

  /// Counts a row's cells that are known column names, except words such as "in", which data rows may hold
  /// too.
  std::size_t names_in(const Row& row) const;

  /// Returns the section under the first row that names the needed columns. A refusal says what the likeliest
  /// row lacks.
  Result<Section> first_section(const Table& table) const;
  /// Returns the section with this `header` and the rows from `first_row` on.
  Result<Section> section_at(const Table& table, Row header, std::size_t first_row,
                             std::size_t end_row = SIZE_MAX) const;
  std::vector<std::string> likeliest_headings(const Table& table) const;
  /// For a table in which no section was found, returns the likeliest header and the fields that it lacks.
  MissingColumns missing_in(const Table& table,
                            const std::function<std::vector<Field>(const Section&)>& lacking) const;

 private:
  /// Returns the index of the row that has the most known names, or else the most cells.
  std::size_t likeliest_header(const Table& table) const;
  /// Returns the matching columns of the best rank, or all matching columns for a field that takes several.
  std::vector<std::size_t> candidates(const Section& section, const Synonyms& synonyms,
                                      const std::vector<std::string>& keys) const;
  bool fits(std::string_view cell, Holds holds) const;

  const Mapping& mapping_;
  Vocabulary vocabulary_;
  Settle settle_;
  std::vector<std::string> mapped_keys_;
};

/// Refuses because `other` could be the field as well as the section's column.
Problem rivalry(const Section& section, Field field, std::size_t other);

/// The key under which a cell is looked up as a column's name: "Name (in full)" is "name".
std::string name_key(std::string_view cell);

}  // namespace headcount::files
