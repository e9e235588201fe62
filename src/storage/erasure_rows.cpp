#include "storage/erasure_rows.hpp"

#include <algorithm>

#include "counting/bytes.hpp"
#include "counting/limits.hpp"
#include "storage/block_rows.hpp"
#include "storage/blocks.hpp"
#include "storage/feeds.hpp"
#include "storage/lessons.hpp"
#include "storage/rollup_rows.hpp"
#include "storage/rulebook_rows.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {
namespace {

void rename_in_blocks(Connection& db, SiteKey site, Minute minute, const Pseudonym& pseudonym) {
  const std::int64_t number = minute.time_since_epoch().count();
  std::vector<std::tuple<Position, std::int64_t, std::int64_t, std::string>> edited;
  for (const Query row = db.query(
           "SELECT position, block, bytes, kinds FROM blocks WHERE site = ? AND minute = ?", site, number);
       row->next();) {
    const std::string_view bytes = row->view(2);
    const auto spelled = [&](const std::string& id) { return bytes.find(id) != std::string_view::npos; };
    if (std::ranges::none_of(pseudonym.ids(), spelled)) continue;
    const auto rename = [&](Event& event) { return pseudonym.rename(event); };
    const std::int64_t earlier_records = row->integer(3) >> kBundleShift;
    if (auto renamed =
            earlier_records > 0 ? edit_bundle(bytes, earlier_records + 1, rename) : edit_block(bytes, rename))
      edited.emplace_back(row->integer(0), row->integer(1), row->integer(3), *std::move(renamed));
  }
  for (const auto& [position, block, kinds, bytes] : edited)
    db.run(kUpdateBlock, site, position, number, block, kinds, Blob{bytes});
}

void rename_in_rollups(Connection& db, std::int64_t slice, const Pseudonym& pseudonym) {
  std::vector<RollupRow> edited;
  for (const Query row = db.query("SELECT subject, door, details FROM rollups WHERE slice = ?", slice);
       row->next();) {
    RollupRow rollup{.subject = {row->text(0), row->integer(1) == RollupRow::kDoor},
                     .details = row->text(2),
                     .room = row->integer(1) == RollupRow::kRoom};
    if (auto renamed = rename_in_details(rollup, pseudonym.person_id(), pseudonym.alias()))
      edited.push_back(
          {.subject = std::move(rollup.subject), .details = *std::move(renamed), .room = rollup.room});
  }
  for (const RollupRow& row : edited) {
    db.run(kUpdateRollup, Blob{row.details}, slice, row.kind(), row.subject.id);
  }
}

/// False if they are not inside at its end.
bool rename_in_snapshot(Connection& db, std::int64_t slice, const Pseudonym& pseudonym) {
  Snapshot snapshot;
  if (const Query row =
          db.query("SELECT people, digest FROM slices JOIN closings USING (slice) WHERE slice = ?", slice);
      row->next())
    snapshot = {.people = row->text(0), .digest = row->text(1)};
  if (!pseudonym.rename(snapshot)) return false;
  db.run(kUpdateSnapshot, Blob{snapshot.people}, slice);
  db.run("UPDATE slices SET digest = ? WHERE slice = ?", snapshot.digest, slice);
  return true;
}

/// Renames the person in the slices whose numbers are above `done`, and returns the highest number. A slice
/// can hold the person only if they have an event in it or were inside at its start, or if it is out of date.
std::int64_t rename_in_history(Connection& db, SiteKey site, const Erasure& erasure,
                               std::optional<std::int64_t> done) {
  struct Stored {
    std::int64_t slice;
    Window window;
    bool doubtful;
  };
  std::vector<Stored> slices;
  const Instant kept_from{Duration{db.number("SELECT kept_from FROM sites WHERE site = ?", site).value()}};
  const auto void_from = db.number(
      "SELECT min(recount_from) FROM recounts WHERE site = ?1 AND position > (SELECT position FROM "
      "history_cursors WHERE site = ?1)",
      site);
  for (const Query row = db.query("SELECT slice, starts, ends, dirty FROM slices WHERE site = ? AND ends >= "
                                  "? AND slice + 0 > ? ORDER BY ends",
                                  site, kept_from, done.value_or(0));
       row->next();) {
    slices.push_back({row->integer(0),
                      {row->instant(1), row->instant(2)},
                      done || row->integer(3) != 0 || row->integer(2) > void_from.value_or(INT64_MAX)});
  }
  bool inside = false;
  std::int64_t highest = 0;
  for (const auto& [slice, window, doubtful] : slices) {
    highest = std::max(highest, slice);
    const auto minute = std::ranges::lower_bound(erasure.minutes, minute_of(window.from));
    const bool truncated = window.to == kept_from;
    if (!inside && !doubtful && !truncated && (minute == erasure.minutes.end() || *minute >= window.to))
      continue;
    try {
      if (!truncated) rename_in_rollups(db, slice, erasure.pseudonym);
      inside = rename_in_snapshot(db, slice, erasure.pseudonym);
    } catch (const DamagedData& error) {
      throw DamagedData(std::string("history is damaged, which a full reconciliation repairs: ") +
                        error.what());
    }
  }
  return highest;
}

/// Their attendance stays in the sums, without what was written about them.
void rename_in_lessons(Connection& db, SiteKey site, const Pseudonym& pseudonym) {
  rename_in_lesson_swipes(db, site, pseudonym);
  for (const char* theirs :
       {"UPDATE excuses SET person_id = ?3, reason = '', unlisted = 1 WHERE site = ?1 AND person_id = ?2",
        "UPDATE marks SET person_id = ?3, code = '', note = '' WHERE site = ?1 AND person_id = ?2",
        "UPDATE check_ins SET person_id = ?3 WHERE site = ?1 AND person_id = ?2",
        "UPDATE absences SET person_id = ?3 WHERE site = ?1 AND person_id = ?2"}) {
    db.run(theirs, site, pseudonym.person_id(), pseudonym.alias());
  }
}

}  // namespace

std::int64_t write_erasure(Connection& db, SiteKey site, const Erasure& erasure) {
  const Pseudonym& pseudonym = erasure.pseudonym;
  db.guard(Guarded::erasure, site);
  for (const Minute minute : erasure.minutes) rename_in_blocks(db, site, minute, pseudonym);
  for (const std::string& card_id : erasure.unused_cards)
    db.run("DELETE FROM cards WHERE site = ? AND card_id = ?", site, card_id);
  RosterChange change{.removed = {pseudonym.person_id()}};
  if (erasure.stand_in) change.put.push_back(*erasure.stand_in);
  write_roster(db, site, change, kNever);
  rename_in_lessons(db, site, pseudonym);
  restart_feed(db, site);
  for (const char* theirs : {"DELETE FROM absence_notices WHERE site = ? AND person_id = ?",
                             "DELETE FROM devices WHERE site = ? AND device_id = ?",
                             "DELETE FROM device_clocks WHERE site = ? AND device_id = ?"}) {
    db.run(theirs, site, pseudonym.person_id());
  }

  for (const Tombstone& each : erasure.tombstones) {
    db.run("DELETE FROM former_ids WHERE site = ? AND person_hash = ?", site, each.hash);
    db.run(
        "INSERT INTO tombstones (site, hash, starts, ends, watched_until, alias, salt, expires) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        site, each.hash, each.covered.from, each.covered.to, each.watched_until, each.alias, each.salt,
        each.expires);
  }
  return rename_in_history(db, site, erasure, std::nullopt);
}

void finish_erasure(Connection& db, SiteKey site, const Erasure& erasure, std::int64_t last_slice) {
  const Pseudonym& pseudonym = erasure.pseudonym;
  rename_in_history(db, site, erasure, last_slice);
  db.run(
      "UPDATE rollups SET subject = ?3 WHERE door = 1 AND subject = ?2 AND slice IN (SELECT slice FROM "
      "slices WHERE site = ?1)",
      site, pseudonym.person_id(), pseudonym.alias());
}

void write_sweep(Connection& db, SiteKey site, const TombstoneSweep& sweep) {
  for (const std::string& alias : sweep.unlinked) {
    db.run("UPDATE tombstones SET alias = '', salt = '', watched_until = ? WHERE site = ? AND alias = ?",
           sweep.now + kMaxLead, site, alias);
  }
  db.run("DELETE FROM tombstones WHERE site = ? AND expires <= ?", site, sweep.now);
}

Erasures read_erasures(Connection& db, SiteKey site) {
  Erasures erasures;
  if (const Query row = db.query("SELECT secret FROM sites WHERE site = ?", site); row->next())
    erasures = Erasures(row->text(0));
  for (const Query row = db.query(
           "SELECT hash, starts, ends, watched_until, alias, salt, expires FROM tombstones WHERE site = ?",
           site);
       row->next();) {
    erasures.add(Tombstone{row->text(0),
                           {row->instant(1), row->instant(2)},
                           row->instant(3),
                           row->text(4),
                           row->text(5),
                           row->instant(6)});
  }
  return erasures;
}

}  // namespace headcount::sql
