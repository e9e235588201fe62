#pragma once

// Finds the files of a OneRoster bundle, and the columns in them.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/files/header.hpp"

namespace headcount::files {

/// By the file's name in small letters, such as "users.csv".
using OneRosterTables = std::map<std::string, Table, std::less<>>;

/// Returns no tables for a file that is no zip of CSV files. Refuses a zip that has no users.csv, or that
/// unpacks to more than the cells of a workbook may take.
Result<OneRosterTables> unpack_oneroster(std::string_view bytes, const std::string& encoding);

/// Whether the table has the header of that file.
bool is_oneroster_users(const Table& table);
bool is_oneroster_enrollments(const Table& table);

/// One file of a bundle. The table and the mapping must outlive it.
class OneRosterFile {
 public:
  /// The header is the first row that has all the `needed` columns.
  static Result<OneRosterFile> of(const Table& table, std::initializer_list<std::string_view> needed,
                                  const Mapping& mapping);

  Section section;

  std::optional<std::size_t> column(std::string_view name) const;
  /// Returns an empty cell if the file has no such column.
  std::string_view cell(const Row& row, std::string_view name) const;
  /// Whether the row is marked as deleted or disabled.
  bool is_withdrawn(const Row& row) const;

 private:
  std::map<std::string, std::size_t> columns_;  ///< By key_of their names.
};

}  // namespace headcount::files
