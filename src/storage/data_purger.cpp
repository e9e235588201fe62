#include "storage/data_purger.hpp"

#include "base/thread.hpp"
#include "storage/block_rows.hpp"
#include "storage/feeds.hpp"
#include "storage/lessons.hpp"
#include "storage/rollup_rows.hpp"
#include "storage/staged_writes.hpp"
#include "storage/table_rules.hpp"

namespace headcount {
namespace {

using namespace sql;

/// False if none was left.
bool purge_blocks(Connection& db, SiteKey site, Instant kept_from) {
  // A step holds up the journal's appends, so it is short.
  constexpr std::int64_t kMostBlocks = 1'000;
  constexpr std::int64_t kMostEvents = 50'000;
  flush_buffered_blocks(db);
  std::array<std::int64_t, 3> last{};
  std::int64_t events = 0;
  for (const Query row = db.query("SELECT minute, position, block, events FROM blocks WHERE site = ? AND "
                                  "minute < ? ORDER BY minute, position, block LIMIT ?",
                                  site, minute_of(kept_from).time_since_epoch().count(), kMostBlocks);
       events < kMostEvents && row->next(); events += row->integer(3)) {
    last = {row->integer(0), row->integer(1), row->integer(2)};
  }
  if (events == 0) return false;
  db.run(
      "DELETE FROM blocks WHERE site = ?1 AND minute <= ?2 AND (minute, position + 0, block + 0) <= (?2, ?3, "
      "?4)",
      site, last[0], last[1], last[2]);
  return true;
}

/// A door that passed someone of its own name is that person, so its figures are not anonymous.
void purge_details(Connection& db, std::int64_t slice) {
  std::vector<std::string> people;
  for (const Query row =
           db.query("SELECT subject, details FROM rollups WHERE slice = ? AND door = 1 AND subject <> '' AND "
                    "length(details) > 0",
                    slice);
       row->next();) {
    try {
      if (rename_in_details({.details = row->text(1)}, row->view(0), "")) people.push_back(row->text(0));
    } catch (const DamagedData&) {  // NOLINT(bugprone-empty-catch): they are about to go.
    }
  }
  for (const std::string& id : people)
    db.run("DELETE FROM rollups WHERE slice = ? AND door = 1 AND subject = ?", slice, id);
  db.run("DELETE FROM hindsights WHERE slice = ?", slice);
  db.run("UPDATE rollups SET details = ? WHERE slice = ? AND length(details) > 0", Blob{}, slice);
}

/// Newest first, so that it need not pass those that are done. False if none was left.
bool purge_slice(Connection& db, SiteKey site, Instant kept_from) {
  const auto slice = db.number(
      "SELECT slice FROM slices JOIN closings USING (slice) WHERE site = ? AND ends < ? ORDER BY ends DESC "
      "LIMIT 1",
      site, kept_from);
  const auto emptied =
      slice ? slice : db.number("SELECT slice FROM slices WHERE site = ? AND ends = ?", site, kept_from);
  if (emptied) purge_details(db, *emptied);
  if (slice) db.run("DELETE FROM closings WHERE slice = ?", *slice);
  return slice.has_value();
}

/// Deletes a few of a deleted site's rows from the other tables that can be large. False if none was left.
bool purge_large_tables(Connection& db, SiteKey site) {
  return db.number(
             "DELETE FROM slices WHERE slice IN (SELECT slice FROM slices WHERE site = ? ORDER BY ends LIMIT "
             "4) RETURNING 1",
             site) ||
         db.number(
             "DELETE FROM roster WHERE site = ?1 AND person_id IN (SELECT person_id FROM roster WHERE site = "
             "?1 ORDER BY person_id LIMIT 2000) RETURNING 1",
             site) ||
         purge_oldest_lessons(db, site, kMaxDate) || purge_feed_chunks(db, site, INT64_MAX);
}

/// Deleting is never urgent, and a burst of it fills the disk's queue, behind which every site's commit
/// waits.
/// `work` returns whether it deleted blocks, which is quick and yet has whole pages written to the log.
void write_gently(Database& database, const std::function<bool(Connection&)>& work) {
  using std::chrono::milliseconds;
  const Steady::time_point began = Steady::now();
  bool blocks = false;
  database.write(Database::Commit::lazy, [&](Connection& db) { blocks = work(db); });
  std::this_thread::sleep_for(std::clamp<Steady::duration>(3 * (Steady::now() - began),
                                                           milliseconds{blocks ? 50 : 0}, milliseconds{200}));
}

void expire_rows(Connection& db, Expiry::When when, const SiteHead& site, Instant time) {
  for (const TableRules& table : table_rules()) {
    if (table.expiry.when == when) table.expiry.run(db, site, time);
  }
}

}  // namespace

DataPurger::DataPurger(Database& database) : database_(database) { table_rules(); }

bool DataPurger::purge_truncated(const SiteHead& site) const {
  bool more = false;
  write_gently(database_, [&](Connection& db) {
    const Instant kept_from{Duration{db.number("SELECT kept_from FROM sites WHERE site = ?", site.key)
                                         .value_or(kMinTime.time_since_epoch().count())}};
    db.set_timeout(std::chrono::minutes{5});
    const bool blocks = purge_blocks(db, site.key, kept_from);
    more = blocks || purge_slice(db, site.key, kept_from);
    if (!more) expire_rows(db, Expiry::When::with_events, site, kept_from);
    return blocks;
  });
  return more;
}

bool DataPurger::purge_deleted_site() const {
  const std::optional<SiteKey> site =
      database_.read()->number("SELECT site FROM sites WHERE deleted = 1 LIMIT 1");
  if (!site) return false;
  write_gently(database_, [&](Connection& db) {
    db.set_timeout(std::chrono::minutes{5});
    db.guard(Guarded::history, *site);
    if (purge_blocks(db, *site, kNever)) return true;
    if (!purge_large_tables(db, *site)) db.run("DELETE FROM sites WHERE site = ?", *site);
    return false;
  });
  return true;
}

void DataPurger::purge_notes_before(const SiteHead& site, Instant time) const {
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    db.set_timeout(std::chrono::minutes{5});
    expire_rows(db, Expiry::When::at_limit, site, time);
  });
}

std::vector<std::string> DataPurger::former_ids(SiteKey site, const std::string& person_hash) const {
  const Database::Borrowed db = read_site(database_, site);
  std::vector<std::string> hashes;
  for (const Query row =
           db->query("SELECT id_hash FROM former_ids WHERE site = ? AND person_hash = ?", site, person_hash);
       row->next();)
    hashes.push_back(row->text(0));
  return hashes;
}

std::int64_t DataPurger::purge_notes_on(SiteKey site, const Pseudonym& pseudonym) const {
  std::int64_t rows = 0;
  for (const TableRules& table : table_rules()) {
    if (table.erase) rows += table.erase(database_, site, pseudonym);
  }
  return rows;
}

}  // namespace headcount
