#include "storage/marks.hpp"

#include "counting/bytes.hpp"

namespace headcount {

using namespace sql;

void sql::require_no_erasure_since(Connection& db, const SiteHead& site) {
  db.guard(Guarded::erasure, site.key);
  db.demand("the site was changed meanwhile; try again",
            "SELECT 1 FROM sites WHERE site = ? AND rewritten <= ? AND deleted = 0", site.key,
            site.rewritten);
}

std::int64_t MarkStore::put(const SiteHead& site, std::span<const Mark> marks, Instant now) const {
  std::int64_t stored = 0;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    require_no_erasure_since(db, site);
    stored = 0;
    for (const Mark& mark : marks) {
      // A mark that is made now also replaces one from a clock that was ahead.
      stored +=
          db.number(
                "INSERT INTO marks VALUES (?1, ?2, ?3, ?4, CAST(?5 AS bigint), ?6, ?7, CAST(?8 AS bigint), "
                "?9, "
                "?10) ON CONFLICT (site, day, class_id, person_id) DO UPDATE SET status = excluded.status, "
                "code = excluded.code, note = excluded.note, time = excluded.time, marked_by = "
                "excluded.marked_by, marked_at = excluded.marked_at WHERE marks.marked_at <= ?11 RETURNING 1",
                site.key, mark.date, mark.class_id, mark.person_id,
                mark.status ? Value(static_cast<std::int64_t>(*mark.status)) : Value(), mark.code, mark.note,
                mark.time ? Value(*mark.time) : Value(), mark.marked_by, mark.marked_at,
                mark.marked_at == now ? kNever : mark.marked_at)
              .value_or(0);
    }
  });
  return stored;
}

std::vector<Mark> MarkStore::marks(SiteKey site, Date date, const std::string& class_id) const {
#define SELECT_MARKS                                                                                      \
  "SELECT class_id, person_id, status, code, note, time, marked_by, marked_at FROM marks WHERE site = ? " \
  "AND day = ? "
  const Database::Borrowed db = database_.read();
  const Query row = class_id.empty()
                        ? db->query(SELECT_MARKS "ORDER BY class_id, person_id", site, date)
                        : db->query(SELECT_MARKS "AND class_id = ? ORDER BY person_id", site, date, class_id);
  std::vector<Mark> found;
  while (row->next()) {
    std::optional<Attendance> status;
    if (!row->null(2)) {
      const std::int64_t number = row->integer(2);
      if (number < 0 || number >= std::ssize(kAttendanceNames))
        throw DamagedData("a stored mark has no known status");
      status = static_cast<Attendance>(number);
    }
    found.push_back({row->text(0), date, row->text(1), status, row->text(3), row->text(4),
                     row->instant_or_none(5), row->text(6), row->instant(7)});
  }
  return found;
}

Instant MarkStore::check_in(const SiteHead& site, const CheckIn& scan) const {
  Instant first;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    require_no_erasure_since(db, site);
    first = Instant{
        Duration{db.number("INSERT INTO check_ins VALUES (?, ?, ?, ?, ?) ON CONFLICT (site, day, class_id, "
                           "person_id) DO UPDATE SET time = check_ins.time RETURNING time",
                           site.key, scan.date, scan.class_id, scan.person_id, scan.time)
                     .value()}};
  });
  return first;
}

std::vector<CheckIn> MarkStore::check_ins(SiteKey site, Date date) const {
  const Database::Borrowed db = database_.read();
  std::vector<CheckIn> found;
  for (const Query row = db->query("SELECT class_id, person_id, time FROM check_ins WHERE site = ? AND day = "
                                   "? ORDER BY class_id, person_id",
                                   site, date);
       row->next();)
    found.push_back({row->text(0), date, row->text(1), row->instant(2)});
  return found;
}

bool MarkStore::bind_phone(const SiteHead& site, const std::string& person_id, const std::string& hash,
                           Instant now) const {
  bool bound = false;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    require_no_erasure_since(db, site);
    bound = db.number("INSERT INTO phones VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1", site.key,
                      person_id, hash, now)
                .has_value();
  });
  return bound;
}

std::string MarkStore::owner_of_phone(SiteKey site, const std::string& hash) const {
  const Database::Borrowed db = database_.read();
  const Query row = db->query("SELECT person_id FROM phones WHERE site = ? AND hash = ?", site, hash);
  return row->next() ? row->text(0) : "";
}

absl::flat_hash_map<std::string, Instant> MarkStore::phones(SiteKey site) const {
  const Database::Borrowed db = database_.read();
  absl::flat_hash_map<std::string, Instant> found;
  for (const Query row = db->query("SELECT person_id, bound FROM phones WHERE site = ?", site); row->next();)
    found.emplace(row->text(0), row->instant(1));
  return found;
}

void MarkStore::forget_phone(SiteKey site, const std::string& person_id,
                             std::span<const Lesson> lessons) const {
  database_.write(Database::Commit::synced, [&](Connection& db) {
    db.run("DELETE FROM phones WHERE site = ? AND person_id = ?", site, person_id);
    for (const Lesson& lesson : lessons) {
      db.run("DELETE FROM check_ins WHERE site = ? AND day = ? AND class_id = ? AND person_id = ?", site,
             lesson.date, lesson.class_id, person_id);
    }
  });
}

}  // namespace headcount
