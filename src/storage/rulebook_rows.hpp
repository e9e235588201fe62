#pragma once

// A site's settings and roster, as rows.
//
// PostgreSQL notes each edit of `roster` that headcount did not make in `roster_edits`. Until a record of
// the journal adopts it, the row counts as it stood before, so that all nodes agree on the roster.
//
// A row of `roster` has only a person's present groups and cards. Their whole record is in `roster_history`
// if that has more, or if the row was typed in SQL. Leavers are only there.

#include "storage/connection.hpp"
#include "storage/journal.hpp"

namespace headcount::sql {

/// Throws DamagedData.
SharedRulebook read_rulebook(Connection& db, SiteKey site);

void write_settings(Connection& db, SiteKey site, const SettingsChange& change);
/// Whether the site was made in format 1, and its settings have not been changed since.
bool has_old_defaults(Connection& db, SiteKey site);
void write_roster(Connection& db, SiteKey site, const RosterChange& change, Instant now);

std::vector<RosterEdit> read_roster_edits(Connection& db);

}  // namespace headcount::sql
