#include "storage/alerts.hpp"

namespace headcount {
namespace {

using namespace sql;

#define SELECT_ALERTS                                                                                      \
  "SELECT id, site, kind, message, raised, resolved, subject, lapses, acknowledged, acknowledged_by FROM " \
  "alerts "

Alert alert_at(const Rows& row) {
  return {row.integer(0), row.integer(1), row.text(2),
          row.text(3),    row.instant(4), row.instant_or_none(5),
          row.text(6),    row.instant(7), row.instant_or_none(8),
          row.text(9)};
}

std::vector<Alert> alerts_of(const Query& row) {
  std::vector<Alert> alerts;
  while (row->next()) alerts.push_back(alert_at(*row));
  return alerts;
}

void give_notice(Connection& db, std::int64_t alert, bool resolution) {
  db.run(
      "INSERT INTO notices (webhook, alert, resolution, tries, due) SELECT webhook, ?, ?, 0, 0 FROM webhooks",
      alert, resolution);
}

}  // namespace

bool Alerts::raise(const Alert& alert) const {
  std::optional<std::int64_t> id;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    id = db.number(
        "INSERT INTO alerts (site, kind, message, raised, resolved, subject, lapses) SELECT site, ?2, ?3, "
        "?4, CAST(?5 AS bigint), ?6, ?7 FROM sites WHERE site = ?1 AND deleted = 0 "
        "ON CONFLICT DO NOTHING RETURNING id",
        alert.site, alert.kind, alert.message, alert.raised,
        alert.resolved ? Value(*alert.resolved) : Value(), alert.subject, alert.lapses);
    if (!id) return;
    give_notice(db, *id, false);
    db.run(
        "DELETE FROM alerts WHERE site = ?1 AND resolved IS NOT NULL AND id <= "
        "(SELECT id FROM alerts WHERE site = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
        alert.site, kMostKept);
  });
  return id.has_value();
}

bool Alerts::resolve(std::int64_t id, Instant time) const {
  bool resolved = false;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    resolved =
        db.number("UPDATE alerts SET resolved = ? WHERE id = ? AND resolved IS NULL RETURNING id", time, id)
            .has_value();
    if (resolved) give_notice(db, id, true);
  });
  return resolved;
}

void Alerts::extend(std::int64_t id, Instant lapses) const {
  database_.write(Database::Commit::lazy, [&](Connection& db) {
    db.run("UPDATE alerts SET lapses = ?2 WHERE id = ?1 AND lapses < ?2", id, lapses);
  });
}

bool Alerts::acknowledge(SiteKey site, std::int64_t id, Instant time, const std::string& actor) const {
  bool changed = false;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    changed = db.number(
                    "UPDATE alerts SET acknowledged = ?, acknowledged_by = ? WHERE site = ? AND id = ? "
                    "AND resolved IS NULL AND acknowledged IS NULL RETURNING id",
                    time, actor, site, id)
                  .has_value();
  });
  return changed;
}

std::vector<Alert> Alerts::open() const {
  return alerts_of(
      database_.read()->query(SELECT_ALERTS "WHERE resolved IS NULL ORDER BY site, kind, subject"));
}

std::optional<Alert> Alerts::find(std::int64_t id) const {
  std::vector<Alert> found = alerts_of(database_.read()->query(SELECT_ALERTS "WHERE id = ?", id));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Alert> Alerts::of_site(SiteKey site, Page page) const {
  return alerts_of(database_.read()->query(SELECT_ALERTS "WHERE site = ? AND id < ? ORDER BY id DESC LIMIT ?",
                                           site, page.before, static_cast<std::int64_t>(page.limit)));
}

}  // namespace headcount
