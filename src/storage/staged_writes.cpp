#include "storage/staged_writes.hpp"

#include <algorithm>

#include "counting/bytes.hpp"
#include "counting/overloaded.hpp"

namespace headcount::sql {
namespace {

struct Statement {
  const char* sql;
  Staging group;
};

/// A statement is stored as its place in this list.
constexpr auto kStatements = std::to_array<Statement>({
    {kInsertBlock, Staging::rewrite},
    {kUpdateBlock, Staging::rewrite},
    {kDeleteBlock, Staging::rewrite},
    {kUpdateRollup, Staging::rewrite},
    {kUpdateSnapshot, Staging::rewrite},
    {kPutMember, Staging::roster},
    {kPutMemberHistory, Staging::roster},
    {kPutFormerId, Staging::roster},
    {kDeleteMember, Staging::roster},
    {kDeleteMemberHistory, Staging::roster},
    {kDeleteMemberEdits, Staging::roster},
    {kDeletePhone, Staging::roster},
});

/// A transaction ends when it has written this much.
constexpr std::size_t kStepBytes = 1 << 20;
/// What a statement is taken to write beside its parameters. Each of a rewrite's dirties a page of its own,
/// while small rows that come in order share their pages.
constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kRowBytes = 256;

#define FROM_DUE \
  "FROM staged_writes s JOIN sites USING (site) WHERE site = ? AND s.position IN (rewritten, rules) "

/// Returns what the statement is taken to have written beside its parameters.
std::size_t run_packed(Connection& db, std::string_view packed) {
  ByteReader in(checked(packed));
  const Statement& statement = kStatements[in.below(kStatements.size())];
  std::vector<Value> values;
  while (!in.done()) {
    const std::size_t kind = in.below(std::variant_size_v<decltype(Value::held)>);
    values.push_back(kind == 0   ? Value()
                     : kind == 1 ? Value(in.integer())
                     : kind == 2 ? Value(in.text())
                                 : Value(Blob{in.text()}));
  }
  db.run_with(statement.sql, values);
  return statement.group == Staging::rewrite ? kPageBytes : kRowBytes;
}

/// Takes one transaction's worth of the rows that `next` selects. Returns whether more may be left.
bool take_some(Database& database, const char* next, SiteKey site, bool run) {
  bool more = true;
  // Synced, or another site's next commit would have to sync all of these steps.
  database.write(Database::Commit::synced, [&](Connection& db) {
    for (std::size_t bytes = 0; bytes < kStepBytes;) {
      std::int64_t id = 0;
      std::string packed;
      if (const Query row = db.query(next, site); row->next()) {
        id = row->integer(0);
        packed = row->text(1);
      } else {
        more = false;
        return;
      }
      db.run("DELETE FROM staged_writes WHERE id = ?", id);
      bytes += packed.size() + (run ? run_packed(db, packed) : kRowBytes);
    }
  });
  return more;
}

void run_due_writes(Database& database, SiteKey site) {
  for (bool more = true; more;) {
    // With many readers at this, a commit would otherwise wait for a step of each.
    const MutexLock alone(database.staging_mutex());
    more = take_some(database, "SELECT id, bytes " FROM_DUE "ORDER BY s.position, id LIMIT 1", site, true);
  }
}

}  // namespace

std::optional<std::string> pack_staged_write(Staging group, const char* sql, std::span<const Value> values) {
  const auto* statement = std::ranges::find(kStatements, sql, &Statement::sql);
  if (statement == kStatements.end() || statement->group != group) return std::nullopt;
  ByteWriter out;
  out.number(statement - kStatements.begin());
  for (const Value& value : values) {
    out.number(value.held.index());
    std::visit(
        Overloaded{[](std::monostate) {}, [&](std::int64_t number) { out.integer(number); },
                   [&](std::string_view text) { out.text(text); }, [&](Blob blob) { out.text(blob.bytes); }},
        value.held);
  }
  return with_checksum(out.take());
}

void stage_writes(Database& database, SiteKey site, Position position, std::span<const std::string> writes) {
  while (!writes.empty()) {
    database.write(Database::Commit::synced, [&](Connection& db) {
      for (std::size_t bytes = 0; bytes < kStepBytes && !writes.empty(); writes = writes.subspan(1)) {
        db.run("INSERT INTO staged_writes (site, position, bytes) VALUES (?, ?, ?)", site, position,
               Blob{writes.front()});
        bytes += writes.front().size() + kRowBytes;
      }
    });
  }
}

void clear_staged_writes(Database& database, SiteKey site) {
  if (!database.stages_writes()) return;
  if (!read_site(database, site)->number("SELECT 1 FROM staged_writes WHERE site = ? LIMIT 1", site)) return;
  while (take_some(database, "SELECT id, bytes FROM staged_writes WHERE site = ? LIMIT 1", site, false)) {
  }
}

void clear_staged_writes(Database& database) {
  if (!database.stages_writes()) return;
  const auto any_site = [&] { return database.read()->number("SELECT site FROM staged_writes LIMIT 1"); };
  while (const std::optional<SiteKey> site = any_site()) clear_staged_writes(database, *site);
}

Database::Borrowed read_site(Database& database, SiteKey site) {
  for (;; run_due_writes(database, site)) {
    Database::Borrowed db = database.read();
    if (!database.stages_writes() || !db->number("SELECT 1 " FROM_DUE "LIMIT 1", site)) return db;
  }
}

}  // namespace headcount::sql
