#include "sqlite/stores.hpp"

namespace headcount::sqlite {
namespace {

class SqliteSketches final : public SketchStore {
 public:
  explicit SqliteSketches(Database& database) : database_(database) {}

  void update(SiteKey site, const std::string& name, Instant start,
              const std::function<std::string(std::string_view)>& change) override {
    database_.write(Database::Commit::synced, [&](Connection& db) {
      std::string before;
      read_from(db, site, name, {start, start + kMoment},
                [&](Instant, std::string_view bytes) { before = bytes; });
      const std::string after = change(before);
      if (after != before)
        db.run("REPLACE INTO sketches VALUES (?, ?, ?, ?)", site, name, start, Blob{after});
    });
  }

  void read(SiteKey site, const std::string& name, Window window,
            const std::function<void(Instant, std::string_view)>& visit) override {
    read_from(*database_.read(), site, name, window, visit);
  }

  std::vector<std::string> names(SiteKey site) override {
    const Database::Reader db = database_.read();
    std::vector<std::string> names;
    for (Query row = db->query("SELECT DISTINCT name FROM sketches WHERE site = ? ORDER BY name", site);
         row.next();) {
      names.push_back(row.text(0));
    }
    return names;
  }

  bool remove(SiteKey site, const std::string& name) override {
    bool removed = false;
    database_.write(Database::Commit::synced, [&](Connection& db) {
      removed = db.run("DELETE FROM sketches WHERE site = ? AND name = ?", site, name) > 0;
    });
    return removed;
  }

 private:
  static void read_from(Connection& db, SiteKey site, const std::string& name, Window window,
                        const std::function<void(Instant, std::string_view)>& visit) {
    Query row = db.query(
        "SELECT starts, bytes FROM sketches WHERE site = ? AND name = ? AND starts >= ? AND starts < ? ORDER "
        "BY starts",
        site, name, window.from, window.to);
    while (row.next()) visit(row.instant(0), row.view(1));
  }

  Database& database_;
};

}  // namespace

std::unique_ptr<SketchStore> sketches_in(Database& database) {
  return std::make_unique<SqliteSketches>(database);
}

}  // namespace headcount::sqlite
