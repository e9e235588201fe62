#include "storage/feeds.hpp"

namespace headcount {
namespace {

using sql::Connection;
using sql::Query;

#define SELECT_FEEDS "SELECT revision, first_chunk, next_chunk, position, clock, site FROM feeds"

FeedHead feed_head_at(const Query& row) {
  return {row->integer(0), row->integer(1), row->integer(2), row->integer(3), row->instant(4)};
}

}  // namespace

std::optional<FeedHead> FeedView::head() {
  const Query row = db_->query(SELECT_FEEDS " WHERE site = ?", site_);
  return row->next() ? std::optional(feed_head_at(row)) : std::nullopt;
}

void FeedView::each_chunk(std::int64_t from, const std::function<bool(const FeedChunk&)>& visit) {
  // Most readers are near the end, and want little.
  for (std::int64_t most = 4;; most = std::min<std::int64_t>(4 * most, 256)) {
    std::int64_t found = 0;
    for (const Query row = db_->query("SELECT chunk, tag, clock, bytes FROM feed_chunks WHERE site = ? AND "
                                      "chunk >= ? ORDER BY chunk LIMIT ?",
                                      site_, from, most);
         row->next(); ++found) {
      if (!visit({row->integer(0), row->integer(1), row->instant(2), row->text(3)})) return;
      from = row->integer(0) + 1;
    }
    if (found < most) return;
  }
}

std::string FeedView::checkpoint() {
  const Query row = db_->query("SELECT bytes FROM feed_checkpoints WHERE site = ?", site_);
  return row->next() ? row->text(0) : "";
}

std::map<SiteKey, FeedHead> FeedStore::heads() const {
  const sql::Database::Borrowed db = database_.read();
  std::map<SiteKey, FeedHead> heads;
  for (const Query row = db->query(SELECT_FEEDS); row->next();) heads[row->integer(5)] = feed_head_at(row);
  return heads;
}

void FeedStore::open(SiteKey site) const {
  database_.write(sql::Database::Commit::synced, [&](Connection& db) {
    db.run("INSERT INTO feeds VALUES (?, 0, 1, 1, ?, ?) ON CONFLICT DO NOTHING", site, FeedHead::kUnbuilt,
           kMinTime);
  });
}

void FeedStore::write(SiteKey site, FeedHead& head, std::span<const FeedChunk> chunks,
                      std::string_view checkpoint) const {
  // What a reader may have seen must not be lost.
  const bool shown = !chunks.empty() && head.position != FeedHead::kUnbuilt;
  database_.write(shown ? sql::Database::Commit::synced : sql::Database::Commit::lazy, [&](Connection& db) {
    db.demand("another node has written the feed of changes, or it has started again",
              "UPDATE feeds SET revision = revision + 1, first_chunk = ?, next_chunk = ?, position = ?, "
              "clock = ? WHERE site = ? AND revision = ?",
              head.first_chunk, head.next_chunk, head.position, head.clock, site, head.revision);
    for (const FeedChunk& chunk : chunks) {
      db.run(
          "INSERT INTO feed_chunks VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (site, chunk) DO UPDATE SET tag = "
          "?3, clock = ?4, bytes = ?5",
          site, chunk.number, chunk.tag, chunk.clock, sql::Blob{chunk.bytes});
    }
    if (checkpoint.empty()) return;
    db.set_timeout(std::chrono::minutes{5});
    db.run("INSERT INTO feed_checkpoints VALUES (?1, ?2) ON CONFLICT (site) DO UPDATE SET bytes = ?2", site,
           sql::Blob{checkpoint});
  });
  ++head.revision;
}

bool FeedStore::purge(SiteKey site) const {
  const std::optional<FeedHead> head = view(site).head();
  bool any = false;
  if (!head) return false;
  database_.write(sql::Database::Commit::lazy, [&](Connection& db) {
    // Read again, since retention may put new chunks before the first.
    const auto first =
        db.number("UPDATE feeds SET revision = revision WHERE site = ? RETURNING first_chunk", site);
    any = first && sql::purge_feed_chunks(db, site, *first);
  });
  return any;
}

std::optional<FeedDelivery> FeedStore::take_delivery(const std::string& webhook, SiteKey site, Instant now,
                                                     Instant until) const {
  std::optional<FeedDelivery> delivery;
  database_.write(sql::Database::Commit::lazy, [&](Connection& db) {
    // No sender waits for an hour, so such a time shows that the clock has been set back.
    const Query row = db.query(
        "INSERT INTO feed_deliveries VALUES (?1, ?2, '', 0, 0, ?3) ON CONFLICT (webhook, site) DO UPDATE SET "
        "due = ?3 "
        "WHERE feed_deliveries.due <= ?4 OR feed_deliveries.due > ?5 RETURNING delivered, batch, tries",
        webhook, site, until, now, now + std::chrono::hours{1});
    if (row->next()) delivery = FeedDelivery{row->text(0), row->integer(1), row->integer(2)};
  });
  return delivery;
}

void FeedStore::put_delivery(const std::string& webhook, SiteKey site, const FeedDelivery& delivery,
                             Instant due) const {
  database_.write(sql::Database::Commit::lazy, [&](Connection& db) {
    db.run(
        "UPDATE feed_deliveries SET delivered = ?, batch = ?, tries = ?, due = ? WHERE webhook = ? AND site "
        "= ?",
        delivery.delivered, delivery.batch, delivery.tries, due, webhook, site);
  });
}

void sql::restart_feed(Connection& db, SiteKey site) {
  db.run("UPDATE feeds SET revision = revision + 1, first_chunk = next_chunk, position = ? WHERE site = ?",
         FeedHead::kUnbuilt, site);
  db.run("DELETE FROM feed_checkpoints WHERE site = ?", site);
}

bool sql::purge_feed_chunks(Connection& db, SiteKey site, std::int64_t before) {
  return db
      .number(
          "DELETE FROM feed_chunks WHERE site = ?1 AND chunk IN (SELECT chunk FROM feed_chunks WHERE site = "
          "?1 AND chunk < ?2 ORDER BY chunk LIMIT 200) RETURNING 1",
          site, before)
      .has_value();
}

}  // namespace headcount
