#pragma once

#include <string_view>

#include "counting/event.hpp"
#include "counting/problem.hpp"
#include "counting/settings.hpp"
#include "formats/event_json.hpp"
#include "formats/files/log_columns.hpp"
#include "formats/files/persons.hpp"
#include "formats/files/time_cells.hpp"

namespace headcount::files {

/// The zone of a row when neither the file nor a device's settings name one.
inline constexpr std::string_view kMainZone = "main";

/// Makes an event of each row of one section of a log.
class RowEvents {
 public:
  /// Everything passed by reference must outlive this object.
  RowEvents(const Section& section, const LogRules& rules, std::optional<DateOrder> order);

  /// A visit is an `in` that expires a moment after its end, and a punch with no direction is an `in`. A
  /// refusal is the row's own fault unless its code is "ambiguous"; a direction that means nothing is
  /// "bad_direction".
  Result<Event> event_of_row(const Row& row, const Values& values);

  bool used_main_zone() const { return used_main_zone_; }
  /// How many visits were taken to end on the day after their date.
  std::size_t overnight_visits() const { return overnight_visits_; }

  /// How many rows named their person in a stand-in column.
  std::size_t stand_in_rows() const { return stand_in_rows_; }

 private:
  Result<void> read_end(const Values& values, EventFields& fields);
  Result<void> read_open_visit(const Values& values, EventFields& fields);

  Result<void> read_times(const Values& values, EventFields& fields);
  Result<void> read_ids(const Row& row, const Values& values, EventFields& to);
  Result<void> read_crossings(const Values& values, EventFields& fields) const;
  Result<void> read_direction(const Values& values, EventFields& fields) const;

  const Columns& columns_;
  const Mapping& mapping_;
  LogKind kind_;
  const SiteSettings& settings_;
  TimeCells times_;
  Persons persons_;
  Duration unit_;  ///< Of a duration that is a bare number.

  std::size_t stand_in_rows_ = 0;
  bool used_main_zone_ = false;
  std::size_t overnight_visits_ = 0;
};

}  // namespace headcount::files
