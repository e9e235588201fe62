#include "storage/table_rules.hpp"

#include <algorithm>

#include "counting/invariant.hpp"
#include "storage/erasing_notes.hpp"
#include "storage/feeds.hpp"

namespace headcount::sql {
namespace {

/// No row can name a person who is counted.
const Erase kNamesNobody;
/// write_erasure changes the table, in the transaction that appends the erasure's record.
const Erase kErasedByRecord;

const Expiry kKept{Expiry::When::never, nullptr};
/// DataPurger::purge_truncated deletes the rows, a few at a time.
const Expiry kPurgedInSteps{Expiry::When::never, nullptr};

/// LessonStore::purge_before deletes the rows, by the site's `attendance_retention`.
const Expiry kPurgedWithLessons{Expiry::When::never, nullptr};

/// `sql` takes the site and the time.
Expiry expiry_by(Expiry::When when, const char* sql) {
  return {when, [sql](Connection& db, const SiteHead& site, Instant time) { db.run(sql, site.key, time); }};
}
Expiry with_events(const char* sql) { return expiry_by(Expiry::When::with_events, sql); }
Expiry at_limit(const char* sql) { return expiry_by(Expiry::When::at_limit, sql); }

void expire_cards(Connection& db, const SiteHead& site, Instant time) {
  db.run("DELETE FROM cards WHERE site = ? AND unused_from <= ?", site.key, time);
  db.run("UPDATE cards SET first_swipe = ?2 WHERE site = ?1 AND first_swipe < ?2", site.key, time);
}

/// Lessons outlast the events, and must still know who was excused.
void expire_excuses(Connection& db, const SiteHead& site, Instant time) {
  db.run(site.rulebook->has_timetable()
             ? "UPDATE excuses SET unlisted = 1, reason = '' WHERE site = ? AND ends <= ? AND unlisted = 0"
             : "DELETE FROM excuses WHERE site = ? AND ends <= ?",
         site.key, time);
}

/// A device that the settings declare stays.
void expire_devices(Connection& db, const SiteHead& site, Instant time) {
  std::vector<std::string> gone;
  for (const Query row =
           db.query("SELECT device_id FROM devices WHERE site = ? AND last_contact < ?", site.key, time);
       row->next();) {
    if (!site.rulebook->settings().device(row->view(0))) gone.push_back(row->text(0));
  }
  for (const std::string& id : gone)
    db.run("DELETE FROM devices WHERE site = ? AND device_id = ? AND last_contact < ?", site.key, id, time);
}

/// The erasure's record has already cut the chunks off. They repeat the journal, so they are not counted.
std::int64_t erase_from_feed(Database& database, SiteKey site, const Pseudonym& /*pseudonym*/) {
  while (FeedStore(database).purge(site)) {
  }
  return 0;
}

/// Only the entries about events expire.
void expire_audit(Connection& db, const SiteHead& site, Instant time) {
  db.run("DELETE FROM audit WHERE site_id = ? AND action IN (?, ?) AND time < ?", site.id,
         AuditEntry::kCorrection, AuditEntry::kBackDated, time);
}

std::vector<TableRules> declared_rules() {
  return {
      {"facts", kNamesNobody, kKept},
      {"sites", kNamesNobody, kKept},
      {"deleted_sites", kNamesNobody, kKept},
      {"blocks", kErasedByRecord, kPurgedInSteps, 500},
      {"epochs", kNamesNobody, kKept, 100},
      {"roster", kErasedByRecord, kKept},
      {"roster_edits", kErasedByRecord, kKept},
      {"recounts", kNamesNobody, kKept},
      {"cards", kErasedByRecord, {Expiry::When::with_events, expire_cards}},
      {"sketches", kNamesNobody, kKept, 500},
      {"excuses", kErasedByRecord, {Expiry::When::at_limit, expire_excuses}},
      {"rejections", erase_from_rejections, at_limit("DELETE FROM rejections WHERE site = ? AND time < ?"),
       200},
      {"musters", kNamesNobody, at_limit("DELETE FROM musters WHERE site = ? AND started < ?")},
      {"muster_people", erase_from_musters, kKept},  // Its rows go with their muster.
      {"reconciliations", erase_from_reconciliations,
       at_limit("DELETE FROM reconciliations WHERE site = ? AND time < ?"), 500},
      {"alerts", erase_from_alerts, kKept},
      {"webhooks", kNamesNobody, kKept},
      {"notices", kNamesNobody, kKept},
      {"devices", erase_from_devices, {Expiry::When::at_limit, expire_devices}},
      {"keys", kNamesNobody, kKept},
      {"tickets", kNamesNobody, kKept},
      {"audit", erase_from_audit, {Expiry::When::at_limit, expire_audit}, 1000},
      {"checkpoints", kErasedByRecord, kKept, 16},  // A truncation's record deletes them.
      {"history_cursors", kNamesNobody, kKept},
      {"slices", kErasedByRecord, kKept, 1000},
      {"closings", kErasedByRecord, kPurgedInSteps, 4},
      {"rollups", kErasedByRecord, kPurgedInSteps, 200},
      {"archives", kNamesNobody, kKept, 100},
      {"time_zones", kNamesNobody, kKept},
      {"device_clocks", kErasedByRecord,
       with_events("DELETE FROM device_clocks WHERE site = ? AND latest < ?")},
      {"voids", erase_from_voids,
       with_events("DELETE FROM voids WHERE site = ? AND ends <= ? AND time < ?2")},
      {"uploads", erase_from_uploads, with_events("DELETE FROM uploads WHERE site = ? AND time < ?")},
      {"tombstones", kNamesNobody, kKept},
      {"roster_history", kErasedByRecord, kKept},  // The retention job takes leavers off the roster.
      {"former_ids", kErasedByRecord, with_events("DELETE FROM former_ids WHERE site = ? AND time < ?")},
      {"source_cursors", kNamesNobody, kKept, 100},
      {"buffered_blocks", kErasedByRecord, kPurgedInSteps},  // Its rows are filed first.
      {"staged_writes", kErasedByRecord, kKept, 16},         // It is emptied before either.
      {"hindsights", kNamesNobody, kPurgedInSteps, 16},
      {"former_classes", kNamesNobody, kKept},
      {"lesson_changes", kNamesNobody, kPurgedWithLessons},
      {"lesson_swipes", kErasedByRecord, kPurgedWithLessons, 500},
      {"marks", kErasedByRecord, kPurgedWithLessons},
      {"check_ins", kErasedByRecord, kPurgedWithLessons},
      {"phones", kErasedByRecord, kKept},    // A row goes when its person leaves the roster.
      {"absences", kErasedByRecord, kKept},  // These two hold two weeks at most.
      {"absence_notices", kErasedByRecord, kKept},
      {"chat_bots", kNamesNobody, kKept},
      {"feeds", kNamesNobody, kKept},
      {"feed_chunks", erase_from_feed, kKept, 200},  // The feed's own job follows retention.
      {"feed_checkpoints", kErasedByRecord, kKept, 16},
      {"feed_deliveries", kNamesNobody, kKept},
      {"punch_cursors", kNamesNobody, kKept},
      {"leased_sites", kNamesNobody, kKept},
      {"nodes", kNamesNobody, kKept},
  };
}

}  // namespace

const std::vector<TableRules>& table_rules() {
  static const std::vector<TableRules> all = [] {
    std::vector<TableRules> rules = declared_rules();
    check_invariant(std::ranges::equal(rules, table_schemas(), {}, &TableRules::name, &TableSchema::name),
                    "storage/table_rules.cpp lists the tables of the migrations, in their order");
    return rules;
  }();
  return all;
}

}  // namespace headcount::sql
