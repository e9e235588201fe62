#include "storage/block_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "counting/bytes.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {
namespace {

// In these statements, "+ 0" keeps the planner from the index that the column leads.
#define SELECT_BLOCKS "SELECT bytes, block, position, minute FROM blocks WHERE site = ? "
#define FROM_BUFFER                                                                                       \
  "FROM sites CROSS JOIN buffered_blocks b WHERE sites.site = ?1 AND sites.buffered = 1 AND b.site = ?1 " \
  "AND b.position > ?2 AND b.position <= ?3 AND minute BETWEEN ?4 AND ?5 "
#define SELECT_BUFFERED "SELECT bytes, block, b.position, minute " FROM_BUFFER

struct BlockRow {
  std::string_view bytes;
  std::int64_t block = 0, position = 0, minute = 0;
};
using BlockVisitor = std::function<bool(const BlockRow&)>;

BlockRow block_at(const Rows& row) { return {row.view(0), row.integer(1), row.integer(2), row.integer(3)}; }

Minute minute_numbered(std::int64_t number) { return Minute{std::chrono::minutes{number}}; }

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
void merge_blocks(const Query& buffered, BlockRow last, const auto& page, const auto& key,
                  const BlockVisitor& visit) {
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
      16, [&](std::int64_t limit) { return page(last, limit); },
      [&](const Rows& row) {
        last = block_at(row);
        return visit_buffered_before(&last) && visit(last);
      });
  if (read_all) visit_buffered_before(nullptr);
}

/// As unpack_block, with the block's number in a failure's message.
bool read_block(const BlockRow& row, const std::function<bool(const Event&)>& visit) {
  try {
    return unpack_block(row.bytes, visit);
  } catch (const DamagedData& error) {
    throw DamagedData(fmt::format("block {} of the journal: {}", row.block, error.what()));
  }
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

/// Gives the blocks that may have what the scan asks for, by minute and then position.
void each_block(Connection& db, SiteKey site, Position until, const Scan& scan, const BlockVisitor& visit) {
  const std::boyer_moore_horspool_searcher mention(scan.mentioning.begin(), scan.mentioning.end());
  const std::int64_t first = number_of(minute_of(scan.window.from));
  const std::int64_t end = number_of(minute_of(scan.window.to - kMoment));
  merge_blocks(
      db.buffers_blocks() ? db.query(SELECT_BUFFERED "AND (kinds & ?6) <> 0 ORDER BY minute, block", site, 0,
                                     until, first, end, bit_of(scan.among))
                          : nullptr,
      {.minute = first},
      [&](const BlockRow& last, std::int64_t limit) {
        return db.query(SELECT_BLOCKS
                        "AND (minute, position, block) > (?, ?, ?) AND minute <= ? AND position + 0 <= ? "
                        "AND (kinds & ?) <> 0 ORDER BY minute, position, block LIMIT ?",
                        site, last.minute, last.position, last.block, end, until, bit_of(scan.among), limit);
      },
      [](const BlockRow& row) { return std::pair(row.minute, row.position); },
      [&](const BlockRow& row) {
        // A block spells out each id that its events have.
        return std::search(row.bytes.begin(), row.bytes.end(), mention) == row.bytes.end() || visit(row);
      });
}

void replace_block(Connection& db, SiteKey site, const BlockRow& old, std::span<const Block> blocks) {
  if (blocks.size() == 1 && number_of(blocks.front().minute) == old.minute) {
    return db.run(kUpdateBlock, site, old.position, old.minute, old.block, blocks.front().kinds,
                  Blob{blocks.front().bytes});
  }
  // The new ones first, or SQLite could give one of them the number of the old one.
  for (const Block& block : blocks) insert_block(db, site, old.position, block);
  db.run(kDeleteBlock, site, old.position, old.minute, old.block);
}

bool has_buffered_blocks(Connection& db) {
  return db.buffers_blocks() && db.number("SELECT 1 FROM buffered_blocks LIMIT 1");
}

}  // namespace

void insert_block(Connection& db, SiteKey site, Position position, const Block& block) {
  db.run(kInsertBlock, site, position, number_of(block.minute), block.kinds, block.events, Blob{block.bytes});
}

void flush_buffered_blocks(Connection& db) {
  if (!has_buffered_blocks(db)) return;
  db.run(
      "INSERT INTO blocks (site, position, minute, kinds, events, bytes) "
      "SELECT site, position, minute, kinds, events, bytes FROM buffered_blocks ORDER BY site, block");
  db.run("DELETE FROM buffered_blocks");
  db.run("UPDATE sites SET buffered = 0 WHERE buffered <> 0");
}

void flush_buffered_blocks(Database& database) {
  if (has_buffered_blocks(*database.read()))
    database.write(Database::Commit::lazy, [](Connection& db) { flush_buffered_blocks(db); });
}

void read_records(Connection& db, const SiteHead& site, Position after,
                  const std::function<void(Position, std::span<const Event>)>& visit) {
  std::vector<Event> events;
  Position position = 0;
  merge_blocks(
      db.buffers_blocks()
          ? db.query(SELECT_BUFFERED "ORDER BY block", site.key, after, site.position, INT64_MIN, INT64_MAX)
          : nullptr,
      {.position = after, .minute = INT64_MAX},
      [&](const BlockRow& last, std::int64_t limit) {
        return db.query(SELECT_BLOCKS
                        "AND (position, minute, block) > (?, ?, ?) AND position <= ? "
                        "ORDER BY position, minute, block LIMIT ?",
                        site.key, last.position, last.minute, last.block, site.position, limit);
      },
      [](const BlockRow& row) { return row.position; },
      [&](const BlockRow& row) {
        if (!events.empty() && row.position != position) {
          visit(position, events);
          events.clear();
        }
        position = row.position;
        return read_block_of(site, row, [&](const Event& event) {
          if (!event.provenance.voided()) events.push_back(event);
          return true;
        });
      });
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
      "SELECT DISTINCT minute + 0, kinds FROM blocks WHERE site = ? AND position > ? AND position <= ?",
      site.key, after, site.position));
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
  each_block(db, site.key, site.position, site.pending_rewrite ? Scan{scan.window, scan.among} : scan,
             [&](const BlockRow& row) { return read_block_of(site, row, visit_wanted); });
}

void count_events_by_minute(Connection& db, const SiteHead& site, Window window,
                            const std::function<bool(Minute, std::int64_t)>& visit) {
  std::int64_t next = number_of(minute_of(window.from));
  const std::int64_t end = number_of(minute_of(window.to - kMoment));
  std::map<std::int64_t, std::int64_t> unvisited;
  if (db.buffers_blocks()) {
    for (const Query row =
             db.query("SELECT minute, b.events " FROM_BUFFER, site.key, 0, site.position, next, end);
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
            "AND minute BETWEEN ? AND ? AND position + 0 <= ? GROUP BY minute ORDER BY minute LIMIT ?",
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
  each_block(db, site, INT64_MAX, rewrite.scan, [&](const BlockRow& row) {
    std::vector<Event> events;
    bool any = false;
    read_block(row, [&](const Event& event) {
      events.push_back(event);
      if (is_wanted(event, rewrite.scan) && rewrite.edit(events.back())) {
        any = true;
        changed(events.back());
      }
      return true;
    });
    if (any) replace_block(db, site, row, pack_blocks(events));
    return true;
  });
}

}  // namespace headcount::sql
