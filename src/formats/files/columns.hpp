#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/fields.hpp"
#include "formats/files/mapping.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

/// The text of each field in one row; empty where it has none. Valid until the next row is read into it.
class Values {
 public:
  std::string_view operator[](Field field) const { return text_[field]; }

 private:
  friend class Columns;
  PerField<std::string_view> text_;
  PerField<std::string> joined_;
};

/// Converts a column number, counted from 1, to an index counted from 0.
std::optional<std::size_t> column_number(std::string_view text);

/// A mapping bound to the columns of one header. The mapping and the header's table must outlive this object.
class Columns {
 public:
  /// Refuses with the code "no_header" if the row lacks a column that the mapping names. A file with no
  /// header has an empty row for one.
  static Result<Columns> of(const Mapping& mapping, Row header);

  const Row& header() const { return header_; }
  /// How many columns a row needs for the mapping to find all that it names.
  std::size_t width() const { return width_; }

  bool has(Field field) const { return sources_[field].given || !sources_[field].pieces.empty(); }
  /// Whether the field comes from a flag, rather than from a column's name.
  bool given(Field field) const { return sources_[field].given; }
  /// The column of a field that is found by its name.
  std::size_t column_of(Field field) const { return *sources_[field].pieces.front().column; }
  /// Returns the field's column, if the field is exactly one column.
  std::optional<std::size_t> only_column(Field field) const {
    return sources_[field].pieces.size() == 1 ? sources_[field].pieces.front().column : std::nullopt;
  }
  /// Whether any field is made of this column.
  bool reads(std::size_t column) const;
  /// Whether a flag makes a field of this column.
  bool gives(std::size_t column) const;

  /// If a field gets a second column, its text is appended after a line break.
  void assign(Field field, std::size_t column);
  /// Unassigns these fields, except for any that a flag gave.
  void drop(std::initializer_list<Field> fields);

  /// Whether the row passes every filter.
  bool keeps(const Row& row) const;
  /// Fills every field that it can, even when it refuses the row. Use `values` with only one Columns object.
  Result<void> read(const Row& row, Values& values) const;

 private:
  struct Piece {
    std::optional<std::size_t> column;
    std::string_view text;
  };
  struct Source {
    std::vector<Piece> pieces;
    bool given = false;
  };

  Result<std::size_t> find(std::string_view name);
  void append(Field field, const std::vector<Piece>& pieces);

  const Mapping* mapping_ = nullptr;
  Row header_;
  std::size_t width_ = 0;
  PerField<Source> sources_;
  std::vector<Field> filled_;  ///< The fields that have pieces.
  std::vector<std::size_t> split_columns_, filter_columns_;
};

}  // namespace headcount::files
