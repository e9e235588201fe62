#pragma once

// The journal's events, as rows of the table `blocks`.
//
// The indexes of `blocks` are ordered by site, so in SQLite each site of a commit would dirty two pages of
// its own, and a third in `sites`. A commit of many sites therefore only appends its small records to
// `buffered_blocks`, which has no index. When that table is full or no longer growing, all its rows are
// *filed*: moved into `blocks` at once, where each page takes many, and added to their sites' rows. Readers
// merge the buffer with those two tables.
//
// Filing joins the blocks of a site's consecutive records into one row, a *bundle*, where they have the same
// minute and kinds. That row has the last record's position. Above its low eight bits, `kinds` says how many
// records come before that one, so the indexes alone show which records a row holds.

#include <functional>
#include <span>

#include "storage/blocks.hpp"
#include "storage/database.hpp"

namespace headcount::sql {

inline constexpr int kBundleShift = 8;
inline constexpr std::int64_t kLongestBundle = 128;

inline std::int64_t number_of(Minute minute) { return minute.time_since_epoch().count(); }
inline Minute minute_numbered(std::int64_t number) { return Minute{std::chrono::minutes{number}}; }

void insert_block(Connection& db, SiteKey site, Position position, const Block& block);

/// Moves each head, as read from `sites`, on by the site's buffered records.
void add_buffered_records(Connection& db, std::span<SiteHead> heads);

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
