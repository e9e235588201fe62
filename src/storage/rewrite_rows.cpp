#include "storage/rewrite_rows.hpp"

#include "storage/rulebook_rows.hpp"

namespace headcount::sql {
namespace {

void lower_kept_from(Connection& db, SiteKey site, const Snapshot& snapshot) {
  db.guard(Guarded::history, site);
  db.run("UPDATE sites SET kept_from = ? WHERE site = ?", snapshot.at, site);
  db.run(
      "INSERT INTO closings SELECT slice, ?3, ?4 FROM slices WHERE site = ?1 AND ends = ?2 "
      "ON CONFLICT (slice) DO NOTHING",
      site, snapshot.at, Blob{snapshot.sensors}, Blob{snapshot.people});
}

}  // namespace

void write_voiding(Connection& db, SiteKey site, const Voiding& voiding) {
  const Void& entry = voiding.entry;
  if (voiding.undone) return db.run("DELETE FROM voids WHERE site = ? AND id = ?", site, entry.id);
  db.run("INSERT INTO voids VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", site, entry.id, entry.time, entry.actor,
         entry.selector, entry.trace_id, entry.events, entry.span.from, entry.span.to);
}

void write_turn_back(Connection& db, SiteKey site, const ClockRollback& turn_back, Instant now) {
  if (turn_back.settings) write_settings(db, site, *turn_back.settings);
  write_roster(db, site, {turn_back.leavers}, now);
  if (turn_back.kept_from) lower_kept_from(db, site, *turn_back.kept_from);
  for (const char* later : {
           "UPDATE devices SET last_contact = ?2, clock_skew = NULL WHERE site = ?1 AND last_contact > ?2",
           "UPDATE device_clocks SET latest = ?2 WHERE site = ?1 AND latest > ?2",
           "UPDATE rejections SET time = ?2 WHERE site = ?1 AND time > ?2",
           "UPDATE reconciliations SET time = ?2 WHERE site = ?1 AND time > ?2",
           "UPDATE uploads SET time = ?2 WHERE site = ?1 AND time > ?2",
           "UPDATE voids SET time = ?2 WHERE site = ?1 AND time > ?2",
           "UPDATE musters SET started = ?2 WHERE site = ?1 AND started > ?2",
           "UPDATE musters SET ended = ?2 WHERE site = ?1 AND ended > ?2",
           "UPDATE musters SET reopened = ?2 WHERE site = ?1 AND reopened > ?2",
           "UPDATE alerts SET resolved = ?2 WHERE site = ?1 AND resolved > ?2",
           "UPDATE alerts SET acknowledged = ?2 WHERE site = ?1 AND acknowledged > ?2",
           "UPDATE marks SET marked_at = ?2 WHERE site = ?1 AND marked_at > ?2",
       }) {
    db.run(later, site, now);
  }
  db.run(
      "UPDATE muster_people SET marked = ?2 WHERE marked > ?2 AND muster IN "
      "(SELECT id FROM musters WHERE site = ?1)",
      site, now);
  db.run(
      "UPDATE alerts SET lapses = CASE WHEN lapses < ?3 THEN lapses - raised + ?2 ELSE lapses END, raised = "
      "?2 "
      "WHERE site = ?1 AND raised > ?2",
      site, now, kNever);
  db.run("UPDATE tombstones SET ends = ?2 WHERE site = ?1 AND ends > ?2 AND expires = ?3", site, now, kNever);
}

}  // namespace headcount::sql
