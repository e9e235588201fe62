#pragma once

#include <string>
#include <vector>

#include "formats/files/header.hpp"

namespace headcount::files {

/// Rows that a layout leaves out: those with one of the `values` under one of the `headings`. Both are keys.
struct LeaveOut {
  std::vector<std::string> headings, values;
};

/// Finds the swipes that a door refused, and the punches that are marked invalid. Access systems list them
/// like any others. A column that --where names is left to that flag. For one thread.
class RefusedRows {
 public:
  RefusedRows(const Section& section, const std::vector<LeaveOut>& leave_out);

  /// Returns the column that marks the row as refused.
  std::optional<std::size_t> column_marking(const Row& row);

 private:
  struct Marker {
    std::size_t column;
    std::string values;  ///< The keys that mark a row. If empty, any word of refusal does.
    absl::flat_hash_map<std::string, bool> seen;
  };

  std::vector<Marker> markers_;
};

}  // namespace headcount::files
