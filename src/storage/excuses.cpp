#include "storage/excuses.hpp"

namespace headcount {
namespace {

using namespace sql;

}  // namespace

std::int64_t ExcuseStore::add(SiteKey site, const Excuse& excuse) const {
  return database_.insert(
      "INSERT INTO excuses (site, person_id, group_id, starts, ends, reason) "
      "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
      site, excuse.person_id, excuse.group, excuse.window.from, excuse.window.to, excuse.reason);
}

std::vector<Excuse> ExcuseStore::select(SiteKey site, Window window, bool with_unlisted) const {
  const Database::Borrowed db = database_.read();
  std::vector<Excuse> found;
  const Query row = db->query(
      "SELECT id, person_id, group_id, starts, ends, reason FROM excuses "
      "WHERE site = ? AND ends > ? AND starts < ? AND unlisted <= ? ORDER BY starts, id",
      site, window.from, window.to, with_unlisted);
  while (row->next())
    found.push_back(
        {row->integer(0), row->text(1), row->text(2), {row->instant(3), row->instant(4)}, row->text(5)});
  return found;
}

bool ExcuseStore::remove(SiteKey site, std::int64_t id) const {
  bool removed = false;
  database_.write(Database::Commit::synced, [&](Connection& db) {
    removed =
        db.number("DELETE FROM excuses WHERE site = ? AND id = ? AND unlisted = 0 RETURNING 1", site, id)
            .has_value();
  });
  return removed;
}

}  // namespace headcount
