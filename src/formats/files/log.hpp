#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counting/calendar.hpp"
#include "formats/files/event_queue.hpp"

namespace headcount::files {

struct Rejection {
  Place place;
  std::string message;
  std::string code;  ///< A Problem's code. The commands, which print only the message, leave it empty.
};

/// What was read from one or more files.
struct Log {
  /// Each event has passed check_times.
  EventQueue events;
  std::vector<std::string> sources;                    ///< The name of each Place::source, safe to print.
  std::vector<std::vector<std::uint32_t>> item_lines;  ///< Each source's Table::item_lines.
  std::size_t rows = 0;     ///< The data rows, including skipped and rejected ones.
  std::size_t skipped = 0;  ///< The rows left out by --where, or as refused, absent or voided.
  std::size_t repeats = 0;  ///< Punches left out as repeats.
  std::vector<Rejection> rejected;
  std::vector<std::string> notes;  ///< What was assumed, for the user to check. Safe to print.
  /// The first header that was read, and the name of its layout if it had one.
  std::vector<std::string> headings;
  std::string layout;

  /// The digest is equal for the same files if the same rows and numbers were taken from them, whatever else
  /// the flags changed.
  std::uint64_t rows_digest = 0;
  /// Returns a digest that is equal for the same events, whichever time zone their local times were read in.
  std::uint64_t events_digest(const TimeZone& zone);

  /// Sorts `rejected` by line, and drops repeats of one line's cause.
  void put_rejected_in_order();
  /// Returns such as "doors.csv: line 3".
  std::string name_of(Place place) const;
  std::uint32_t line_of(Place place) const;
  /// Returns the row's number in its JSON array, if it is in one.
  std::optional<std::uint32_t> item_of(Place place) const;
};

}  // namespace headcount::files
