#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "counting/problem.hpp"
#include "formats/files/event_queue.hpp"
#include "formats/files/lookalikes.hpp"
#include "formats/files/refused_rows.hpp"
#include "formats/files/row_event.hpp"

namespace headcount::files {

/// The rules for reading the rows of one section. Several threads share them.
struct RowRules {
  const Section& section;
  std::uint32_t source;
  LogKind kind;
  Instant now;
  std::span<const Row> titles;  ///< The header and what stands above it, which each printed page may repeat.
  RowEvents events;             ///< Each thread takes a copy.
  RefusedRows refused;          ///< And of this.
  std::size_t most_rows;
  /// The section that starts at a row, if that row is a header with other columns.
  std::function<std::optional<Section>(std::size_t index)> section_at;
};

/// What a run of rows gave.
struct LogRows {
  EventQueue events;
  std::size_t counted = 0;  ///< The rows that gave events.
  std::size_t skipped = 0;  ///< The rows left out by --where, as voided, or as one of the next two.
  std::size_t refused = 0, absent = 0;
  std::string first_refusal;  ///< The cell that marked the first refused row, and its column.
  std::size_t stand_in_rows = 0;
  std::vector<std::pair<Place, Problem>> rejected;
  Lookalikes zones, people;
  bool used_main_zone = false;
  std::size_t overnight_visits = 0;
  std::optional<Section> next;  ///< Set if another header ended the run.
};

/// A row may be this far ahead of the clock, since a file need not be in the time zone that it is read in.
inline constexpr std::chrono::hours kMaxFileLead{24};

/// Reads a section to its end, on every core if it is long. The result equals that of reading it row by row.
/// The only refusal is "ambiguous".
Result<LogRows> read_rows(const RowRules& rules);

}  // namespace headcount::files
