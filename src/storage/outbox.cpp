#include "storage/outbox.hpp"

namespace headcount {
namespace {

using namespace sql;

/// Returns the oldest notice, and when it is due. Of an alert it has only the id.
std::optional<std::pair<Notice, Instant>> oldest_notice(Connection& db, const std::string& webhook) {
  const auto notice_at = [](const Rows& row) {
    return std::pair(Notice{row.integer(0), row.integer(1) != 0, row.integer(2) + 1, row.text(3)},
                     row.instant(4));
  };
  if (const Query row =
          db.query("SELECT notices.id, resolution, tries, site_id, due, alert FROM notices JOIN alerts ON "
                   "alerts.id = alert "
                   "JOIN sites ON sites.site = alerts.site WHERE webhook = ? ORDER BY notices.id LIMIT 1",
                   webhook);
      row->next()) {
    auto found = notice_at(*row);
    found.first.alert.id = row->integer(5);
    return found;
  }
  const Query row = db.query(
      "SELECT id, retracted, tries, site_id, due, day, class_id, person_id, time FROM absence_notices JOIN "
      "sites "
      "USING (site) WHERE webhook = ? AND deleted = 0 ORDER BY id LIMIT 1",
      webhook);
  if (!row->next()) return std::nullopt;
  auto found = notice_at(*row);
  const Absence& absence = found.first.absence.emplace(row->date(5), row->text(6), row->text(7));
  found.first.alert = {
      .kind = std::string(absence.kind()), .raised = row->instant(8), .resolved = row->instant(8)};
  return found;
}

}  // namespace

void Outbox::register_webhook(const std::string& webhook, Instant now, bool wants_absences) const {
  database_.write(Database::Commit::synced, [&](Connection& db) {
    // By its own last time too, so that a clock which has leapt ahead drops no other's queue.
    db.run(
        "DELETE FROM webhooks WHERE enlisted < ?2 AND enlisted < (SELECT enlisted - ?3 FROM webhooks WHERE "
        "webhook = ?1)",
        webhook, now - kWebhookLasts, Duration{kWebhookLasts}.count());
    db.run("INSERT INTO webhooks VALUES (?1, ?2, ?3) ON CONFLICT (webhook) DO UPDATE SET enlisted = ?2",
           webhook, now, wants_absences);
  });
}

std::optional<Notice> Outbox::take(const std::string& webhook, Instant now, Instant until) const {
  auto oldest = oldest_notice(*database_.read(), webhook);
  if (!oldest) return std::nullopt;
  Notice& notice = oldest->first;
  // No webhook sender puts a notice off for longer, so then the clock has been set back since.
  constexpr std::chrono::minutes kLongestWait{10};
  if (const Duration wait = oldest->second - now; wait > Duration::zero() && wait <= kLongestWait)
    return std::nullopt;
  if (!notice.absence) {
    const std::optional<Alert> alert = Alerts(database_).find(notice.alert.id);
    if (!alert) return std::nullopt;
    notice.alert = *alert;
  }
  bool taken = false;
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    taken =
        db.number(
              notice.absence
                  ? "UPDATE absence_notices SET tries = ?2, due = ?3 WHERE id = ?1 AND tries = ?2 - 1 "
                    "RETURNING 1"
                  : "UPDATE notices SET tries = ?2, due = ?3 WHERE id = ?1 AND tries = ?2 - 1 RETURNING 1",
              notice.id, notice.tries, until)
            .has_value();
  });
  return taken ? std::optional(std::move(notice)) : std::nullopt;
}

void Outbox::put_back(const Notice& notice, Instant due) const {
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    db.run(notice.absence ? "UPDATE absence_notices SET due = ? WHERE id = ?"
                          : "UPDATE notices SET due = ? WHERE id = ?",
           due, notice.id);
  });
}

void Outbox::remove(const Notice& notice) const {
  database_.write(Database::Commit::synced, [&](Connection& db) {
    db.run(notice.absence ? "DELETE FROM absence_notices WHERE id = ?" : "DELETE FROM notices WHERE id = ?",
           notice.id);
  });
}

}  // namespace headcount
