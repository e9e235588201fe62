#pragma once

// SQLite has one writer at a time, so a transaction that rewrote a year of one site's events, or stored a
// large roster, would hold up every other site. The statements of such a record are therefore *staged*:
//
//   1. they are stored as rows of `staged_writes`, a few in each transaction, and change nothing yet;
//   2. the record is committed, which makes them due;
//   3. they are run and deleted, again a few in each transaction.
//
// Whoever is about to read the site's events, history or roster first finishes step 3. So no reader sees half
// a record, also after a crash.

#include <span>
#include <string>

#include "storage/database.hpp"

namespace headcount::sql {

// The statements that can be staged. Their parameters are part of the stored format.
inline constexpr char kInsertBlock[] =
    "INSERT INTO blocks (site, position, minute, kinds, events, bytes) VALUES (?, ?, ?, ?, ?, ?)";
inline constexpr char kUpdateBlock[] =
    "UPDATE blocks SET kinds = ?5, bytes = ?6 "
    "WHERE site = ?1 AND position = ?2 AND minute = ?3 AND block = ?4";
inline constexpr char kDeleteBlock[] =
    "DELETE FROM blocks WHERE site = ? AND position = ? AND minute = ? AND block = ?";
inline constexpr char kUpdateRollup[] =
    "UPDATE rollups SET details = ? WHERE slice = ? AND door = ? AND subject = ?";
inline constexpr char kUpdateSnapshot[] = "UPDATE closings SET people = ? WHERE slice = ?";

inline constexpr char kPutMember[] =
    "INSERT INTO roster VALUES (?, ?, ?) ON CONFLICT (site, person_id) DO UPDATE SET member = "
    "excluded.member";
inline constexpr char kPutMemberHistory[] =
    "INSERT INTO roster_history VALUES (?, ?, ?, ?) ON CONFLICT (site, person_id) DO UPDATE SET left_at = "
    "excluded.left_at, member = excluded.member";
inline constexpr char kPutFormerId[] =
    "INSERT INTO former_ids VALUES (?1, ?2, ?3, ?4) ON CONFLICT (site, person_hash, id_hash) DO UPDATE "
    "SET time = ?4";
inline constexpr char kDeleteMember[] = "DELETE FROM roster WHERE site = ? AND person_id = ?";
inline constexpr char kDeleteMemberHistory[] = "DELETE FROM roster_history WHERE site = ? AND person_id = ?";
inline constexpr char kDeleteMemberEdits[] = "DELETE FROM roster_edits WHERE site = ? AND person_id = ?";
inline constexpr char kDeletePhone[] = "DELETE FROM phones WHERE site = ? AND person_id = ?";

/// Which of a record's statements are staged: none, the first group above, or the second.
enum class Staging : std::uint8_t { none, rewrite, roster };

/// Serializes a statement with its parameters. Returns nothing if the statement is not in that group.
std::optional<std::string> pack_staged_write(Staging group, const char* sql, std::span<const Value> values);

/// Stages the writes of the record at `position`. The site's earlier ones must have been cleared.
void stage_writes(Database& database, SiteKey site, Position position, std::span<const std::string> writes);

/// Runs the site's staged writes that are due, and deletes those whose record was never committed. Only the
/// holder of the site's write lock may call it.
void clear_staged_writes(Database& database, SiteKey site);
/// The same for all sites, before a server takes any write.
void clear_staged_writes(Database& database);

/// Like Database::read, but the snapshot has none of the site's records half done.
Database::Borrowed read_site(Database& database, SiteKey site);

}  // namespace headcount::sql
