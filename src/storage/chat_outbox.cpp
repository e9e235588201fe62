#include "storage/chat_outbox.hpp"

namespace headcount {
namespace {

using sql::Connection;
using Commit = sql::Database::Commit;

/// No sender waits this long. A time that is further off shows that the clock has been set back.
constexpr std::chrono::minutes kLongestWait{15};
constexpr std::int64_t kMostRead = 5000;

}  // namespace

bool ChatOutbox::has_due(Instant now) const {
  const sql::Database::Borrowed db = database_.read();
  const std::optional<std::int64_t> put_off = db->number(
      "SELECT max(CASE WHEN due > ?2 AND due <= ?3 THEN 1 ELSE 0 END) FROM ("
      "SELECT due FROM notices WHERE webhook = ?1 UNION ALL "
      "SELECT due FROM absence_notices JOIN sites USING (site) WHERE webhook = ?1 AND deleted = 0) AS "
      "waiting",
      webhook_, now, now + kLongestWait);
  return put_off == 0;
}

// Turns go by the database's clock where it has one, since the nodes' clocks may differ by more than a gap.
bool ChatOutbox::take_turn(Instant now, Duration longest) const {
  now = database_.server_time().value_or(now);
  if (database_.read()->number("SELECT 1 FROM chat_bots WHERE bot = ? AND next_turn > ? AND next_turn <= ?",
                               bot_, now, now + kLongestWait))
    return false;
  bool taken = false;
  database_.write(Commit::lazy, [&](Connection& db) {
    taken = db.number(
                  "INSERT INTO chat_bots (bot, webhook, next_turn) VALUES (?1, ?2, ?3) "
                  "ON CONFLICT (bot) DO UPDATE SET webhook = ?2, next_turn = ?3 "
                  "WHERE chat_bots.next_turn <= ?4 OR chat_bots.next_turn > ?5 RETURNING 1",
                  bot_, webhook_, now + longest, now, now + kLongestWait)
                .has_value();
  });
  return taken;
}

void ChatOutbox::end_turn(Instant now, Duration pause) const {
  const Instant next_turn = database_.server_time().value_or(now) + pause;
  database_.write(Commit::synced, [&](Connection& db) {
    db.run("UPDATE chat_bots SET next_turn = ? WHERE bot = ?", next_turn, bot_);
  });
}

std::vector<Notice> ChatOutbox::waiting() const {
  const sql::Database::Borrowed db = database_.read();
  std::vector<Notice> notices;
  const auto add = [&](const sql::Rows& row) -> Notice& {
    return notices.emplace_back(Notice{row.integer(0), row.integer(1) != 0, row.integer(2) + 1, row.text(3)});
  };
  for (const sql::Query row = db->query(
           "SELECT notices.id, resolution, tries, site_id, alert, kind, message, raised, resolved, subject "
           "FROM notices JOIN alerts ON alerts.id = alert JOIN sites ON sites.site = alerts.site "
           "WHERE webhook = ? ORDER BY notices.id LIMIT ?",
           webhook_, kMostRead);
       row->next();) {
    add(*row).alert = {.id = row->integer(4),
                       .kind = row->text(5),
                       .message = row->text(6),
                       .raised = row->instant(7),
                       .resolved = row->instant_or_none(8),
                       .subject = row->text(9)};
  }
  for (const sql::Query row = db->query(
           "SELECT id, retracted, tries, site_id, day, class_id, person_id, time FROM absence_notices "
           "JOIN sites USING (site) WHERE webhook = ? AND deleted = 0 ORDER BY id LIMIT ?",
           webhook_, kMostRead);
       row->next();) {
    Notice& notice = add(*row);
    const Absence& absence = notice.absence.emplace(row->date(4), row->text(5), row->text(6));
    notice.alert = {
        .kind = std::string(absence.kind()), .raised = row->instant(7), .resolved = row->instant(7)};
  }
  return notices;
}

void ChatOutbox::put_back(std::span<const Notice> notices, Instant due) const {
  if (notices.empty()) return;
  database_.write(Commit::lazy, [&](Connection& db) {
    for (const Notice& notice : notices) {
      db.run(notice.absence ? "UPDATE absence_notices SET tries = ?, due = ? WHERE id = ?"
                            : "UPDATE notices SET tries = ?, due = ? WHERE id = ?",
             notice.tries, due, notice.id);
    }
  });
}

void ChatOutbox::remove(std::span<const Notice> notices) const {
  if (notices.empty()) return;
  database_.write(Commit::synced, [&](Connection& db) {
    for (const Notice& notice : notices) {
      db.run(notice.absence ? "DELETE FROM absence_notices WHERE id = ?" : "DELETE FROM notices WHERE id = ?",
             notice.id);
    }
  });
}

}  // namespace headcount
