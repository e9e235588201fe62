#include "storage/sqlite/record_writer.hpp"

#include <algorithm>

#include "storage/head_rows.hpp"

namespace headcount::sqlite {
namespace {

bool is_small(std::span<const Block> blocks) {
  constexpr std::size_t kSmallBytes = 2048;
  std::size_t bytes = 0;
  for (const Block& block : blocks) bytes += block.bytes.size();
  return bytes > 0 && bytes <= kSmallBytes;
}

}  // namespace

void RecordWriter::append(sql::Connection& db, std::span<const sql::RecordRow> records, bool is_owner) {
  constexpr std::size_t kFewSites = 4;
  constexpr std::int64_t kFullBuffer = 16'384;
  if (!buffered_positions_ || !is_owner) {
    buffered_positions_.emplace();
    for (const sql::Query row = db.query("SELECT site, position FROM buffered_blocks ORDER BY block");
         row->next();)
      (*buffered_positions_)[row->integer(0)] = row->integer(1);
  }
  bool any_buffered = false;
  for (const auto& [site, position, clock, events, checksum, blocks] : records) {
    Position& last_buffered = (*buffered_positions_)[site];
    db.demand(sql::kPositionTaken,
              "SELECT 1 FROM sites WHERE site = ? AND max(position, ?) = ? AND deleted = 0", site,
              last_buffered, position - 1);
    if (is_owner && records.size() > kFewSites && is_small(blocks)) {
      for (const Block& block : blocks) {
        db.run("INSERT INTO buffered_blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", site, position,
               sql::number_of(block.minute), block.kinds, block.events, clock, checksum,
               sql::Blob{block.bytes});
      }
      last_buffered = position;
      any_buffered = true;
      continue;
    }
    db.run("UPDATE sites SET position = ?2, clock = ?3, events = events + ?4, mark = ?5 WHERE site = ?1",
           site, position, clock, events, checksum);
    for (const Block& block : blocks) sql::insert_block(db, site, position, block);
  }
  if (any_buffered && db.number("SELECT max(block) FROM buffered_blocks") >= kFullBuffer)
    sql::flush_buffered_blocks(db);
}

Position last_buffered_position(sql::Connection& db, SiteKey site) {
  if (!db.number("SELECT 1 FROM sqlite_schema WHERE name = 'buffered_blocks'")) return 0;
  return db.number("SELECT coalesce(max(position), 0) FROM buffered_blocks WHERE site = ?", site).value();
}

}  // namespace headcount::sqlite
