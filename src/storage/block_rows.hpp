#pragma once

// The journal's events, as rows of the table `blocks`.
//
// The indexes of `blocks` are ordered by site, so in SQLite each site of a commit would dirty two pages of
// its own. A commit of many sites therefore appends its small records to `buffered_blocks`, which has no
// index. When that table is full, all its rows are *filed*: moved into `blocks` at once, where each page
// takes many. Readers merge the two tables. `sites.buffered` spares them the second while a site has no row
// in it.

#include <functional>
#include <span>

#include "storage/blocks.hpp"
#include "storage/database.hpp"

namespace headcount::sql {

inline std::int64_t number_of(Minute minute) { return minute.time_since_epoch().count(); }

void insert_block(Connection& db, SiteKey site, Position position, const Block& block);

/// Code that changes or deletes blocks must call one of these first. The second starts a transaction if
/// needed.
void flush_buffered_blocks(Connection& db);
void flush_buffered_blocks(Database& database);

/// Visits the events of each record in (after, site.position] that has any, leaving out voided events.
void read_records(Connection& db, const SiteHead& site, Position after,
                  const std::function<void(Position, std::span<const Event>)>& visit);

/// Returns the minutes in which the records in (after, site.position] have events.
Changes minutes_of_records(Connection& db, const SiteHead& site, Position after);

// These two implement Journal::scan and Journal::count_minutes.
void scan_blocks(Connection& db, const SiteHead& site, const Scan& scan,
                 const std::function<bool(const Event&)>& visit);
void count_events_by_minute(Connection& db, const SiteHead& site, Window window,
                            const std::function<bool(Minute, std::int64_t)>& visit);

/// An event that the rewrite changes keeps its position, and goes to the block of its new minute. `changed`
/// is given each such event. `db` must not show its own writes.
void rewrite_blocks(Connection& db, SiteKey site, const Rewrite& rewrite,
                    const std::function<void(const Event&)>& changed);

}  // namespace headcount::sql
