#include "storage/absences.hpp"

#include "storage/marks.hpp"

namespace headcount {

using namespace sql;

bool AbsenceStore::wanted() const {
  return database_.read()->number("SELECT 1 FROM webhooks WHERE wants_absences = 1 LIMIT 1").has_value();
}

std::vector<Absence> AbsenceStore::told(SiteKey site) const {
  const Database::Borrowed db = database_.read();
  std::vector<Absence> found;
  for (const Query row = db->query("SELECT day, class_id, person_id FROM absences WHERE site = ?", site);
       row->next();)
    found.push_back({row->date(0), row->text(1), row->text(2)});
  return found;
}

void AbsenceStore::tell(const SiteHead& site, std::span<const Absence> raised,
                        std::span<const Absence> retracted) const {
  if (raised.empty() && retracted.empty()) return;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    require_no_erasure_since(db, site);
    const auto give_notice = [&](const Absence& absence, bool retraction) {
      db.run(
          "INSERT INTO absence_notices (webhook, site, day, class_id, person_id, time, retracted, tries, "
          "due) "
          "SELECT webhook, ?, ?, ?, ?, ?, ?, 0, 0 FROM webhooks WHERE wants_absences = 1",
          site.key, absence.date, absence.class_id, absence.person_id, site.clock, retraction);
    };
    for (const Absence& absence : retracted) {
      if (db.number("DELETE FROM absences WHERE site = ? AND day = ? AND class_id = ? AND person_id = ? "
                    "RETURNING 1",
                    site.key, absence.date, absence.class_id, absence.person_id))
        give_notice(absence, true);
    }
    for (const Absence& absence : raised) {
      if (db.number("INSERT INTO absences VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1",
                    site.key, absence.date, absence.class_id, absence.person_id, site.clock))
        give_notice(absence, false);
    }
  });
}

void AbsenceStore::forget_before(Instant time) const {
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    db.run("DELETE FROM absences WHERE time < ?", time);
    db.run("DELETE FROM absence_notices WHERE time < ?", time);
  });
}

}  // namespace headcount
