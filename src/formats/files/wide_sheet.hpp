#pragma once

// Sheets that have a column, or a pair of columns, for each day. They are *unpivoted*: made into a table with
// a row for each punch or pair, which is then read like any other. Each new row keeps the line of the old
// one.

#include <optional>

#include "counting/problem.hpp"
#include "formats/files/table.hpp"
#include "formats/files/written_time.hpp"

namespace headcount::files {

struct Unpivoted {
  Table table;
  bool punches = false;  ///< Some day's cell lists several times.
};

/// What flags say about the days.
struct DayHints {
  std::string date;  ///< Any day of the month that the first column is in. May be empty.
  std::optional<DateOrder> order;
};

// Both give nothing for a table of another shape. They refuse with "no_date" if the days are only numbered,
// and neither the titles nor the hints give their month.

/// For a header that repeats a pair such as "In" and "Out".
Result<std::optional<Unpivoted>> unpivot_pairs(const Table& table, const DayHints& hints);
/// For a header of dates or days of the month. A person's id is in columns before those, or on a row of its
/// own.
Result<std::optional<Unpivoted>> unpivot_days(const Table& table, const DayHints& hints);

}  // namespace headcount::files
