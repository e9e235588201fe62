#pragma once

// The sites' heads, as rows of the table `sites`.

#include "storage/block_rows.hpp"

#define SELECT_HEADS                                                                                   \
  "SELECT site, site_id, position, clock, events, rules, mark, kept_from, rewritten FROM sites WHERE " \
  "deleted = 0 "

namespace headcount::sql {

inline constexpr const char* kPositionTaken = "another record has taken the position";

/// Reads the result of SELECT_HEADS.
inline std::vector<SiteHead> heads_of(const Query& row) {
  std::vector<SiteHead> heads;
  while (row->next()) {
    heads.push_back({row->integer(0), row->text(1), nullptr, row->integer(2), row->instant(3),
                     row->integer(4), row->integer(5), static_cast<LogChecksum>(row->integer(6)),
                     row->instant(7), row->integer(8)});
  }
  return heads;
}

/// Runs SELECT_HEADS, or a query that begins with it, and adds the records that are still buffered.
std::vector<SiteHead> read_heads(Connection& db, const char* sql, const auto&... values) {
  std::vector<SiteHead> heads = heads_of(db.query(sql, values...));
  add_buffered_records(db, heads);
  return heads;
}

}  // namespace headcount::sql
