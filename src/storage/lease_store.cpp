#include "storage/lease_store.hpp"

namespace headcount {

std::set<SiteKey> LeaseStore::sites() const {
  const sql::Database::Borrowed db = database_.read();
  std::set<SiteKey> sites;
  for (const sql::Query row = db->query("SELECT site FROM leased_sites"); row->next();)
    sites.insert(row->integer(0));
  return sites;
}

LeaseStore::Nodes LeaseStore::nodes() const {
  const sql::Database::Borrowed db = database_.read();
  Nodes nodes;
  for (const sql::Query row = db->query("SELECT node, seen FROM nodes"); row->next();)
    nodes[row->integer(0)] = row->instant(1);
  return nodes;
}

void LeaseStore::note_alive(NodeId node, Instant now) const {
  database_.write(sql::Database::Commit::synced, [&](sql::Connection& db) {
    db.run("INSERT INTO nodes VALUES (?1, ?2) ON CONFLICT (node) DO UPDATE SET seen = ?2", node, now);
  });
}

void LeaseStore::forget_nodes_before(Instant time) const {
  database_.write(sql::Database::Commit::lazy,
                  [&](sql::Connection& db) { db.run("DELETE FROM nodes WHERE seen < ?", time); });
}

}  // namespace headcount
