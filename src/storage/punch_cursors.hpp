#pragma once

// `punch_cursors` gets a row in the transaction that stores a site's first punch with an inferred direction.
// The row holds the position up to which the directions of the site's punches have been checked.

#include <map>

#include "storage/database.hpp"

namespace headcount {

/// Safe to use from any thread and node. Every call may throw StoreError.
class PunchCursors {
 public:
  using Positions = std::map<SiteKey, Position>;

  explicit PunchCursors(sql::Database& database) : database_(database) {}

  Positions all() const;
  /// Never moves a cursor back. A power cut may undo it, and the check is then made again.
  void advance(const Positions& checked) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
