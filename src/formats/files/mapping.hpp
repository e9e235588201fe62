#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "counting/event.hpp"
#include "counting/problem.hpp"
#include "formats/files/fields.hpp"

namespace headcount::files {

/// A mapping as the user writes it: each string is the value of one flag of that name.
struct MappingFlags {
  std::vector<std::string> map, set, split, in, out, where;
};

/// Whether the field is a sensor's number. Flags may give several columns for it, one for each sensor.
inline bool is_crossings(Field field) {
  return field == Field::in || field == Field::out || field == Field::in_total || field == Field::out_total;
}

/// Text with names in braces, such as "{Date} {Time}".
struct Template {
  struct Piece {
    std::string text;
    bool is_name = false;
  };
  std::vector<Piece> pieces;
};

/// Several fields out of one column.
struct Split {
  std::string column;
  std::string pattern;
  std::vector<Field> fields;
  std::vector<std::string> around;  ///< The text before, between and after the fields.

  /// Extracts the text of each field, the earlier ones as short as possible. Returns false if `text` does not
  /// match.
  bool match(std::string_view text, PerField<std::string_view>& values) const;
};

struct Filter {
  std::string column;
  std::vector<std::string> values;  ///< Case-folded. A row may have any of these values.
  bool excludes = false;            ///< Then it may have none of them.
};

/// Says how to make fields from named values, wherever the values come from.
struct Mapping {
  /// Refuses a flag that is malformed, names a field outside `vocabulary`, or gives a field twice.
  static Result<Mapping> of(const MappingFlags& flags, Vocabulary vocabulary);

  /// Whether a flag gives the field.
  bool gives(Field field) const;

  /// Reads a direction by the words of --in and --out, or else by the usual words.
  std::optional<Direction> direction_of(std::string_view text) const;

  /// The columns that the mapping reads, each by name or by number from 1.
  std::vector<std::string_view> columns() const;

  std::vector<std::pair<Field, Template>> templates;  ///< From --map, and from --set as constant text.
  std::vector<Split> splits;
  std::vector<Filter> filters;
  std::vector<std::pair<std::string, Direction>> directions;  ///< The words are case-folded.
};

}  // namespace headcount::files
