#include "storage/lessons.hpp"

#include <algorithm>

#include "counting/bytes.hpp"

namespace headcount {
namespace {

using namespace sql;

constexpr std::uint64_t kSwipesFormat = 1;

std::string pack(const LessonSwipes& lesson) {
  ByteWriter out;
  out.number(kSwipesFormat);
  out.flag(lesson.evidence == Evidence::swipe);
  for (const Sighting& person : lesson.people) {
    out.text(person.person_id);
    out.instant(person.arrived);
    out.duration(person.time);
    out.flag(person.left.has_value());
    if (person.left) out.duration(*person.left - person.arrived);
  }
  return with_checksum(out.take());
}

/// The row has the day, the class and the bytes.
LessonSwipes swipes_at(const Rows& row) {
  ByteReader in(checked(row.view(2)));
  in.expect_format(kSwipesFormat);
  LessonSwipes lesson{row.text(1), row.date(0), in.flag() ? Evidence::swipe : Evidence::stay};
  while (!in.done()) {
    Sighting& person = lesson.people.emplace_back(std::string(in.text()));
    person.arrived = in.instant();
    person.time = in.duration();
    if (in.flag()) person.left = person.arrived + in.duration();
  }
  return lesson;
}

Value value_of(std::optional<TimeOfDay> time) { return time ? Value(std::int64_t{time->count()}) : Value(); }

std::optional<Date> oldest_day(Connection& db, SiteKey site, Date before) {
  std::optional<Date> oldest;
  for (const char* sql :
       {"SELECT min(day) FROM marks WHERE site = ?", "SELECT min(day) FROM check_ins WHERE site = ?",
        "SELECT min(day) FROM lesson_swipes WHERE site = ?"}) {
    const Query row = db.query(sql, site);
    if (row->next() && !row->null(0) && row->date(0) < oldest.value_or(before)) oldest = row->date(0);
  }
  return oldest;
}

}  // namespace

std::vector<LessonChange> LessonStore::changes(SiteKey site, DateRange dates) const {
  const Database::Borrowed db = database_.read();
  std::vector<LessonChange> found;
  for (const Query row = db->query("SELECT class_id, day, cancelled, new_day, starts, ends, zone_id FROM "
                                   "lesson_changes WHERE (site = ?1 "
                                   "AND day BETWEEN ?2 AND ?3) OR (site = ?1 AND new_day BETWEEN ?2 AND ?3)",
                                   site, dates.first, dates.last);
       row->next();) {
    const auto time = [&](int column) {
      return row->null(column) ? std::nullopt : std::optional(TimeOfDay{row->integer(column)});
    };
    found.push_back({row->text(0), row->date(1), row->integer(2) != 0,
                     row->null(3) ? std::nullopt : std::optional(row->date(3)), time(4), time(5),
                     row->text(6)});
  }
  return found;
}

void LessonStore::put_changes(SiteKey site, std::span<const LessonChange> changes) const {
  database_.write(Database::Commit::synced, [&](Connection& db) {
    for (const LessonChange& change : changes) {
      db.run(
          "INSERT INTO lesson_changes VALUES (?1, ?2, ?3, ?4, CAST(?5 AS bigint), CAST(?6 AS bigint), "
          "CAST(?7 AS bigint), ?8) ON CONFLICT (site, day, class_id) DO UPDATE SET cancelled = "
          "excluded.cancelled, new_day = excluded.new_day, starts = excluded.starts, ends = excluded.ends, "
          "zone_id = excluded.zone_id",
          site, change.date, change.class_id, change.cancelled,
          change.new_date ? Value(*change.new_date) : Value(), value_of(change.start), value_of(change.end),
          change.zone_id);
    }
  });
}

void LessonStore::remove_change(SiteKey site, const std::string& class_id, Date date) const {
  database_.write(Database::Commit::synced, [&](Connection& db) {
    db.run("DELETE FROM lesson_changes WHERE site = ? AND day = ? AND class_id = ?", site, date, class_id);
  });
}

std::vector<LessonSwipes> LessonStore::swipes(SiteKey site, Date date) const {
  const Database::Borrowed db = database_.read();
  std::vector<LessonSwipes> found;
  for (const Query row =
           db->query("SELECT day, class_id, bytes FROM lesson_swipes WHERE site = ? AND day = ?", site, date);
       row->next();)
    found.push_back(swipes_at(*row));
  return found;
}

Date LessonStore::kept_from(SiteKey site) const {
  const Database::Borrowed db = database_.read();
  const Query row = db->query("SELECT lessons_kept_from FROM sites WHERE site = ?", site);
  return row->next() ? row->date(0) : kMinDate;
}

bool LessonStore::has_results_before(SiteKey site, Date date) const {
  return oldest_day(*database_.read(), site, date).has_value();
}

bool LessonStore::purge_before(SiteKey site, Date date, Instant midnight) const {
  bool more = false;
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    more = purge_oldest_lessons(db, site, date);
    if (more) return;
    const auto excuses = db.number(
        "DELETE FROM excuses WHERE site = ? AND unlisted = 1 AND ends <= ? RETURNING 1", site, midnight);
    if (excuses)
      db.run("UPDATE sites SET lessons_kept_from = ?2 WHERE site = ?1 AND lessons_kept_from < ?2", site,
             date);
    db.run(
        "DELETE FROM lesson_changes WHERE site = ?1 AND day < (SELECT lessons_kept_from FROM sites WHERE "
        "site = ?1) AND coalesce(new_day, day) < ?2",
        site, date);
  });
  return more;
}

namespace sql {

void write_lesson_swipes(Connection& db, SiteKey site, std::span<const LessonSwipes> lessons) {
  for (const LessonSwipes& lesson : lessons) {
    db.run(
        "INSERT INTO lesson_swipes VALUES (?, ?, ?, ?) ON CONFLICT (site, day, class_id) DO UPDATE SET bytes "
        "= "
        "excluded.bytes",
        site, lesson.date, lesson.class_id, Blob{pack(lesson)});
  }
}

void rename_in_lesson_swipes(Connection& db, SiteKey site, const Pseudonym& pseudonym) {
  constexpr std::chrono::weeks kPage{1};
  std::vector<LessonSwipes> edited;
  for (Date from = kMinDate;; from += kPage) {
    const auto next = db.number("SELECT min(day) FROM lesson_swipes WHERE site = ? AND day >= ?", site, from);
    if (!next) break;
    from = Date{std::chrono::days{*next}};
    for (const Query row = db.query(
             "SELECT day, class_id, bytes FROM lesson_swipes WHERE site = ? AND day >= ? AND day < ?", site,
             from, from + kPage);
         row->next();) {
      if (row->view(2).find(pseudonym.person_id()) == std::string_view::npos) continue;
      LessonSwipes lesson = swipes_at(*row);
      const auto person = std::ranges::find(lesson.people, pseudonym.person_id(), &Sighting::person_id);
      if (person == lesson.people.end()) continue;
      person->person_id = pseudonym.alias();
      std::ranges::sort(lesson.people, {}, &Sighting::person_id);
      edited.push_back(std::move(lesson));
    }
  }
  write_lesson_swipes(db, site, edited);
}

bool purge_oldest_lessons(Connection& db, SiteKey site, Date date) {
  const std::optional<Date> oldest = oldest_day(db, site, date);
  if (!oldest) return false;
  for (const char* sql :
       {"DELETE FROM marks WHERE site = ?1 AND day = ?2",
        "DELETE FROM check_ins WHERE site = ?1 AND day = ?2",
        "DELETE FROM lesson_swipes WHERE site = ?1 AND day = ?2",
        "UPDATE sites SET lessons_kept_from = ?2 + 1 WHERE site = ?1 AND lessons_kept_from <= ?2"})
    db.run(sql, site, *oldest);
  return true;
}

}  // namespace sql
}  // namespace headcount
