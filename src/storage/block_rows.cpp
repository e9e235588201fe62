#include "storage/block_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "counting/bytes.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {
namespace {

// In these statements, arithmetic on a column keeps the planner from the index that the column leads.
#define SELECT_BLOCKS "SELECT bytes, block, position, minute, kinds FROM blocks WHERE site = ? "
#define FIRST_POSITION "position - (kinds >> 8) "
#define FROM_BUFFER \
  "FROM buffered_blocks WHERE site = ?1 AND position > ?2 AND position <= ?3 AND minute BETWEEN ?4 AND ?5 "
#define SELECT_BUFFERED "SELECT bytes, block, position, minute, kinds " FROM_BUFFER

struct BlockRow {
  std::string_view bytes;
  std::int64_t block = 0, position = 0, minute = 0;
  std::int64_t earlier_records = 0;  ///< Not 0 for a bundle.
};
using BlockVisitor = std::function<bool(const BlockRow&)>;

BlockRow block_at(const Rows& row) {
  return {row.view(0), row.integer(1), row.integer(2), row.integer(3), row.integer(4) >> kBundleShift};
}

/// Runs `page` with a limit, and `visit` with each of its rows, until that returns false or the rows end.
/// `page` must go on after the last row visited. Limits start small, since many readers stop early.
bool each_row(std::int64_t limit, const auto& page, const auto& visit) {
  constexpr std::int64_t kLongestPage = 256;
  for (;; limit = std::min(4 * limit, kLongestPage)) {
    std::int64_t rows = 0;
    for (const Query row = page(limit); row->next(); ++rows) {
      if (!visit(*row)) return false;
    }
    if (rows < limit) return true;
  }
}

/// Visits the rows of `buffered`, which may be null, and the pages of filed rows, as one series ordered by
/// `key`. `page` is given the last filed row that was visited, and a limit.
void merge_blocks(const Connection& db, const Query& buffered, BlockRow last, const auto& page,
                  const auto& key, const BlockVisitor& visit) {
  bool has_buffered = buffered && buffered->next();
  const auto visit_buffered_before = [&](const BlockRow* filed) {
    for (; has_buffered; has_buffered = buffered->next()) {
      const BlockRow row = block_at(*buffered);
      if (filed && key(*filed) < key(row)) break;
      if (!visit(row)) return false;
    }
    return true;
  };
  const bool read_all = each_row(
      // SQLite, which has the buffer, finds each row only when it is asked for, so it needs no pages.
      db.buffers_blocks() ? INT64_MAX : 16, [&](std::int64_t limit) { return page(last, limit); },
      [&](const Rows& row) {
        last = block_at(row);
        return visit_buffered_before(&last) && visit(last);
      });
  if (read_all) visit_buffered_before(nullptr);
}

/// Runs `read`, and puts the row's number in the message of a failure.
auto naming_damage(const BlockRow& row, const auto& read) {
  try {
    return read();
  } catch (const DamagedData& error) {
    throw DamagedData(fmt::format("block {} of the journal: {}", row.block, error.what()));
  }
}

bool read_block(const BlockRow& row, const std::function<bool(const Event&)>& visit) {
  return naming_damage(row, [&] { return unpack_block(row.bytes, visit); });
}

/// Visits the row's one block, or those of its bundle, that are of the records in (after, until].
bool each_block_in(const BlockRow& row, Position after, Position until, const auto& visit) {
  if (row.earlier_records == 0) return visit(row);
  BlockRow part{.block = row.block, .position = row.position - row.earlier_records, .minute = row.minute};
  for (const std::string_view bytes :
       naming_damage(row, [&] { return unpack_bundle(row.bytes, row.earlier_records + 1); })) {
    part.bytes = bytes;
    if (part.position > after && part.position <= until && !visit(part)) return false;
    ++part.position;
  }
  return true;
}

bool is_wanted(const Event& event, const Scan& scan) {
  return scan.window.contains(event.timestamp) && (kinds_of(event) & bit_of(scan.among)) != 0 &&
         (scan.with_voided || !event.provenance.voided());
}

/// As read_block, with the events as the site's pending rewrite will leave them.
bool read_block_of(const SiteHead& site, const BlockRow& row,
                   const std::function<bool(const Event&)>& visit) {
  if (!site.pending_rewrite) return read_block(row, visit);
  return read_block(row, [&](Event event) {
    if (is_wanted(event, site.pending_rewrite->scan)) site.pending_rewrite->edit(event);
    return visit(event);
  });
}

/// Gives the rows that may have what the scan asks for, by minute and then position.
void each_row_for(Connection& db, SiteKey site, Position until, const Scan& scan, const BlockVisitor& visit) {
  const std::boyer_moore_horspool_searcher mention(scan.mentioning.begin(), scan.mentioning.end());
  const std::int64_t first = number_of(minute_of(scan.window.from));
  const std::int64_t end = number_of(minute_of(scan.window.to - kMoment));
  const auto first_page = [&](std::int64_t limit) {
    return db.query(SELECT_BLOCKS "AND minute BETWEEN ? AND ? AND " FIRST_POSITION
                                  "<= ? AND (kinds & ?) <> 0 "
                                  "ORDER BY minute, position, block LIMIT ?",
                    site, first, end, until, bit_of(scan.among), limit);
  };
  merge_blocks(
      db,
      db.buffers_blocks() ? db.query(SELECT_BUFFERED "AND (kinds & ?6) <> 0 ORDER BY minute, block", site, 0,
                                     until, first, end, bit_of(scan.among))
                          : nullptr,
      {},
      [&](const BlockRow& last, std::int64_t limit) {
        if (last.position == 0) return first_page(limit);
        return db.query(SELECT_BLOCKS
                        "AND (minute, position, block) > (?, ?, ?) AND minute <= ? AND " FIRST_POSITION
                        "<= ? "
                        "AND (kinds & ?) <> 0 ORDER BY minute, position, block LIMIT ?",
                        site, last.minute, last.position, last.block, end, until, bit_of(scan.among), limit);
      },
      [](const BlockRow& row) { return std::pair(row.minute, row.position); },
      [&](const BlockRow& row) {
        // A block spells out each id that its events have.
        return std::search(row.bytes.begin(), row.bytes.end(), mention) == row.bytes.end() || visit(row);
      });
}

using PlacedBlocks = std::vector<std::pair<Position, Block>>;

void replace_row(Connection& db, SiteKey site, const BlockRow& old, const PlacedBlocks& blocks) {
  if (const Block& first = blocks.front().second; blocks.size() == 1 && number_of(first.minute) == old.minute)
    return db.run(kUpdateBlock, site, old.position, old.minute, old.block, first.kinds, Blob{first.bytes});
  // The new ones first, or SQLite could give one of them the number of the old one.
  for (const auto& [position, block] : blocks) insert_block(db, site, position, block);
  db.run(kDeleteBlock, site, old.position, old.minute, old.block);
}

}  // namespace

void insert_block(Connection& db, SiteKey site, Position position, const Block& block) {
  db.run(kInsertBlock, site, position, number_of(block.minute), block.kinds, block.events, Blob{block.bytes});
}

void read_records(Connection& db, const SiteHead& site, Position after,
                  const std::function<void(Position, std::span<const Event>)>& visit) {
  std::vector<Event> events;
  Position position = 0;
  const auto add_block = [&](const BlockRow& block) {
    if (!events.empty() && block.position != position) {
      visit(position, events);
      events.clear();
    }
    position = block.position;
    return read_block_of(site, block, [&](const Event& event) {
      if (!event.provenance.voided()) events.push_back(event);
      return true;
    });
  };
  merge_blocks(
      db,
      db.buffers_blocks()
          ? db.query(SELECT_BUFFERED "ORDER BY block", site.key, after, site.position, INT64_MIN, INT64_MAX)
          : nullptr,
      {.position = after, .minute = INT64_MAX},
      [&](const BlockRow& last, std::int64_t limit) {
        return db.query(SELECT_BLOCKS
                        "AND (position, minute, block) > (?, ?, ?) AND position <= ? "
                        "AND " FIRST_POSITION "<= ? ORDER BY position, minute, block LIMIT ?",
                        site.key, last.position, last.minute, last.block, site.position + kLongestBundle,
                        site.position, limit);
      },
      [](const BlockRow& row) { return row.position; },
      [&](const BlockRow& row) { return each_block_in(row, after, site.position, add_block); });
  if (!events.empty()) visit(position, events);
}

Changes minutes_of_records(Connection& db, const SiteHead& site, Position after) {
  Changes changes;
  const auto add = [&](const Query& row) {
    while (row->next()) {
      const Minute minute = minute_numbered(row->integer(0));
      changes.minutes.push_back(minute);
      if ((row->integer(1) & bit_of(Among::sensors)) == 0) continue;
      changes.sensor_minutes.push_back(minute);
      if ((row->integer(1) & bit_of(Among::corrections)) != 0) changes.hand_count_minutes.push_back(minute);
    }
  };
  add(db.query(
      "SELECT DISTINCT minute + 0, kinds FROM blocks WHERE site = ? AND position > ? AND position <= ? "
      "AND " FIRST_POSITION "<= ?",
      site.key, after, site.position + kLongestBundle, site.position));
  if (db.buffers_blocks())
    add(db.query("SELECT minute, kinds " FROM_BUFFER, site.key, after, site.position, INT64_MIN, INT64_MAX));
  for (std::vector<Minute>* minutes :
       {&changes.minutes, &changes.sensor_minutes, &changes.hand_count_minutes}) {
    std::ranges::sort(*minutes);
    minutes->erase(std::unique(minutes->begin(), minutes->end()), minutes->end());
  }
  return changes;
}

void scan_blocks(Connection& db, const SiteHead& site, const Scan& scan,
                 const std::function<bool(const Event&)>& visit) {
  const std::function<bool(const Event&)> visit_wanted = [&](const Event& event) {
    return !is_wanted(event, scan) || visit(event);
  };
  // The stored bytes do not yet spell an id that a pending rewrite brings.
  each_row_for(db, site.key, site.position, site.pending_rewrite ? Scan{scan.window, scan.among} : scan,
               [&](const BlockRow& row) {
                 return each_block_in(row, 0, site.position, [&](const BlockRow& block) {
                   return read_block_of(site, block, visit_wanted);
                 });
               });
}

void count_events_by_minute(Connection& db, const SiteHead& site, Window window,
                            const std::function<bool(Minute, std::int64_t)>& visit) {
  std::int64_t next = number_of(minute_of(window.from));
  const std::int64_t end = number_of(minute_of(window.to - kMoment));
  std::map<std::int64_t, std::int64_t> unvisited;
  if (db.buffers_blocks()) {
    for (const Query row =
             db.query("SELECT minute, events " FROM_BUFFER, site.key, 0, site.position, next, end);
         row->next();)
      unvisited[row->integer(0)] += row->integer(1);
  }
  const auto visit_before = [&](std::int64_t minute) {
    while (!unvisited.empty() && unvisited.begin()->first < minute) {
      const auto first = unvisited.extract(unvisited.begin());
      if (!visit(minute_numbered(first.key()), first.mapped())) return false;
    }
    return true;
  };
  const bool read_all = each_row(
      4,
      [&](std::int64_t limit) {
        return db.query(
            "SELECT minute, CAST(sum(events) AS BIGINT) FROM blocks WHERE site = ? "
            "AND minute BETWEEN ? AND ? AND " FIRST_POSITION "<= ? GROUP BY minute ORDER BY minute LIMIT ?",
            site.key, next, end, site.position, limit);
      },
      [&](const Rows& row) {
        unvisited[row.integer(0)] += row.integer(1);
        return visit_before(next = row.integer(0) + 1);
      });
  if (read_all) visit_before(INT64_MAX);
}

void rewrite_blocks(Connection& db, SiteKey site, const Rewrite& rewrite,
                    const std::function<void(const Event&)>& changed) {
  if (rewrite.scan.window.empty()) return;
  each_row_for(db, site, INT64_MAX, rewrite.scan, [&](const BlockRow& row) {
    std::map<Position, std::vector<Event>> records;
    bool any = false;
    each_block_in(row, 0, INT64_MAX, [&](const BlockRow& block) {
      std::vector<Event>& events = records[block.position];
      return read_block(block, [&](const Event& event) {
        events.push_back(event);
        if (is_wanted(event, rewrite.scan) && rewrite.edit(events.back())) {
          any = true;
          changed(events.back());
        }
        return true;
      });
    });
    if (!any) return true;
    PlacedBlocks blocks;
    for (const auto& [position, events] : records) {
      for (Block& block : pack_blocks(events)) blocks.emplace_back(position, std::move(block));
    }
    replace_row(db, site, row, blocks);
    return true;
  });
}

}  // namespace headcount::sql
