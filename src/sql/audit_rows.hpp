#pragma once

#include "journal/journal.hpp"
#include "sql/connection.hpp"

namespace headcount::sql {

inline void write_audit(Connection& db, const AuditEntry& entry) {
  db.run("INSERT INTO audit (time, site_id, actor, action, detail, unjudged) VALUES (?, ?, ?, ?, ?, ?)",
         entry.time, entry.site_id, entry.actor, entry.action, entry.detail,
         entry.action == AuditEntry::kCorrection);
}

}  // namespace headcount::sql
