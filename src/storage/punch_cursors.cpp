#include "storage/punch_cursors.hpp"

namespace headcount {

PunchCursors::Positions PunchCursors::all() const {
  const sql::Database::Borrowed db = database_.read();
  Positions checked;
  for (const sql::Query row = db->query("SELECT site, position FROM punch_cursors"); row->next();)
    checked[row->integer(0)] = row->integer(1);
  return checked;
}

void PunchCursors::advance(const Positions& checked) const {
  if (checked.empty()) return;
  database_.write(sql::Database::Commit::lazy, [&](sql::Connection& db) {
    for (const auto& [site, position] : checked)
      db.run("UPDATE punch_cursors SET position = ?2 WHERE site = ?1 AND position < ?2", site, position);
  });
}

}  // namespace headcount
