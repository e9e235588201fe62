#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/fields.hpp"
#include "formats/files/mapping.hpp"
#include "formats/files/placeholders.hpp"
#include "formats/files/table.hpp"

namespace headcount::files {

/// The text of each field in one row; empty where it has none. Valid until the next row is read into it.
class Values {
 public:
  std::string_view operator[](Field field) const { return text_[field]; }
  /// The heading of the sensor whose numbers these are, if a row has several sensors.
  std::string_view sensor() const { return sensor_; }

 private:
  friend class Columns;
  PerField<std::string_view> text_;
  PerField<std::string> joined_;
  std::string_view sensor_;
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

  /// The last column that any field is made of, and one such field.
  std::optional<std::pair<std::size_t, Field>> last_read() const;
  std::size_t filter_column(std::size_t filter) const { return filter_columns_[filter]; }
  /// Whether a filter looks at this column.
  bool filters(std::size_t column) const { return std::ranges::count(filter_columns_, column) > 0; }

  /// Makes the field of two columns with a space between them, in place of what it had.
  void join(Field field, std::size_t first, std::size_t second);
  /// Gives `to` what `from` had.
  void move(Field from, Field to);
  /// From now on, cells are read with their placeholders and marks.
  void read_literally() { literal_ = true; }
  /// If a field gets a second column, its text is appended after a line break.
  void assign(Field field, std::size_t column);
  /// Unassigns these fields, except for any that a flag gave.
  void drop(std::initializer_list<Field> fields);

  /// Whether the row passes every filter.
  bool keeps(const Row& row) const;
  /// Fills every field that it can, even when it refuses the row. Use `values` with only one Columns object.
  Result<void> read(const Row& row, Values& values) const;

  /// How many sensors have columns of their own. It is 1 unless flags give a number more than once.
  std::size_t sensors() const { return std::max<std::size_t>(1, sensors_.size()); }
  /// Puts one sensor's numbers into `values`, after `read`. Returns false if the row has none of them.
  bool read_sensor(const Row& row, std::size_t sensor, Values& values) const;

 private:
  /// The column of each of its numbers.
  using Sensor = std::vector<std::pair<Field, std::size_t>>;
  struct Piece {
    std::optional<std::size_t> column;
    std::string_view text;
  };
  struct Source {
    std::vector<Piece> pieces;
    bool given = false;
  };

  Result<std::size_t> find(std::string_view name);
  Result<void> pair_sensors();
  std::string_view cell_of(const Row& row, std::size_t column, Field field) const {
    return literal_ ? row[column] : value_in(row[column], field);
  }
  void append(Field field, const std::vector<Piece>& pieces);

  const Mapping* mapping_ = nullptr;
  Row header_;
  std::size_t width_ = 0;
  PerField<Source> sources_;
  std::vector<Field> filled_;  ///< The fields that have pieces.
  std::vector<std::size_t> split_columns_, filter_columns_;
  std::vector<Sensor> sensors_;
  bool literal_ = false;
};

}  // namespace headcount::files
