#include "sql/stores.hpp"

namespace headcount::sql {
namespace {

#define SELECT_ALERTS "SELECT id, site, kind, message, raised, resolved FROM alerts "

std::vector<Alert> alerts_of(const Query& row) {
  std::vector<Alert> alerts;
  while (row->next()) {
    alerts.push_back({row->integer(0), row->integer(1), row->text(2), row->text(3), row->instant(4),
                      row->null(5) ? std::nullopt : std::optional(row->instant(5))});
  }
  return alerts;
}

class SqlAlerts final : public Alerts {
 public:
  explicit SqlAlerts(Database& database) : database_(database) {}

  bool raise(const Alert& alert) override {
    bool raised = false;
    database_.write(Database::Commit::synced, [&](Connection& db) {
      raised = db.number(
                     "INSERT INTO alerts (site, kind, message, raised, resolved) VALUES (?, ?, ?, ?, ?) "
                     "ON CONFLICT DO NOTHING RETURNING id",
                     alert.site, alert.kind, alert.message, alert.raised,
                     alert.resolved ? Value(*alert.resolved) : Value())
                   .has_value();
      db.run(
          "DELETE FROM alerts WHERE site = ?1 AND resolved IS NOT NULL AND id <= "
          "(SELECT id FROM alerts WHERE site = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
          alert.site, kMostKept);
    });
    return raised;
  }

  bool resolve(std::int64_t id, Instant time) override {
    bool resolved = false;
    database_.write(Database::Commit::synced, [&](Connection& db) {
      resolved =
          db.number("UPDATE alerts SET resolved = ? WHERE id = ? AND resolved IS NULL RETURNING id", time, id)
              .has_value();
    });
    return resolved;
  }

  std::vector<Alert> open() override {
    return alerts_of(database_.read()->query(SELECT_ALERTS "WHERE resolved IS NULL ORDER BY site, kind"));
  }

  std::vector<Alert> of_site(SiteKey site, Page page) override {
    return alerts_of(database_.read()->query(SELECT_ALERTS
                                             "WHERE site = ? AND id < ? ORDER BY id DESC LIMIT ?",
                                             site, page.before, static_cast<std::int64_t>(page.limit)));
  }

 private:
  Database& database_;
};

}  // namespace

std::unique_ptr<Alerts> alerts_in(Database& database) { return std::make_unique<SqlAlerts>(database); }

}  // namespace headcount::sql
