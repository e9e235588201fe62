#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "counting/problem.hpp"

namespace headcount::files {

/// This limit keeps a table's text under 4 GiB in any encoding.
inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;
/// The same limit as a spreadsheet's.
inline constexpr std::size_t kMaxColumns = 16'384;
/// Columns beyond this number are found only through a flag.
inline constexpr std::size_t kMaxNamedColumns = 256;
/// A longer cell is not looked up as the name of a column.
inline constexpr std::size_t kMaxNameBytes = 256;
/// How far down the header is looked for.
inline constexpr std::size_t kMaxRowsAboveHeader = 200;

/// The most classes in a timetable, and the most single lessons that it may list, cancel or move.
inline constexpr std::size_t kMaxClasses = 10'000;
inline constexpr std::size_t kMaxSingleLessons = 100'000;

inline Problem too_many_classes() {
  return {"too_large", "the timetable would have more than " + std::to_string(kMaxClasses) + " classes"};
}

inline Problem too_many_single_lessons() {
  return {"too_large", "it lists, cancels or moves more than " + std::to_string(kMaxSingleLessons) +
                           " lessons; send a term at a time"};
}

/// How large a file of this size may become when it is unpacked. Real workbooks grow some 20 times.
constexpr std::size_t expansion_limit(std::size_t file_bytes) {
  return std::min(100 * file_bytes + (std::size_t{1} << 20), kMaxFileBytes);
}

/// How much memory the cells of a file of this size may take. One string may stand for any number of cells,
/// and one cell far to the right for thousands of empty ones.
constexpr std::size_t table_limit(std::size_t file_bytes) {
  return std::min(expansion_limit(file_bytes), 8 * file_bytes + (std::size_t{128} << 20));
}

}  // namespace headcount::files
