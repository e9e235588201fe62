#include "storage/postgres/schema.hpp"
#include "storage/migrations.hpp"

#include <fmt/format.h>

#include <array>

namespace headcount::postgres {
namespace {

const std::vector<std::string> kMigrations = sql::migrations_for(sql::Engine::postgres);

/// 0 if there are no tables yet.
std::int64_t version_of(Connection& connection) {
  const sql::Query tables = connection.query(
      "SELECT count(*), count(*) FILTER (WHERE tablename = 'schema') FROM pg_tables "
      "WHERE schemaname = 'headcount'");
  tables->next();
  if (tables->integer(0) == 0) return 0;
  if (tables->integer(1) == 0) throw StoreError("its schema \"headcount\" holds tables of another program's");
  return connection.number("SELECT version FROM schema").value_or(0);
}

/// Autovacuum leaves what it writes in the kernel's cache. The next checkpoint then syncs a hundred megabytes
/// at once, and every site's commit waits behind them. Only a setting of the whole database reaches
/// autovacuum.
void have_vacuum_flush(Connection& connection) {
  std::string name;
  if (const sql::Query row = connection.query(
          "SELECT quote_ident(datname) FROM pg_database, pg_settings WHERE datname = current_database() "
          "AND pg_has_role(datdba, 'USAGE') AND name = 'backend_flush_after' AND reset_val = '0'");
      row->next())
    name = row->text(0);
  if (!name.empty())
    connection.script(fmt::format("ALTER DATABASE {} SET backend_flush_after = '256kB'", name));
}

}  // namespace

void prepare_schema(Connection& connection, bool must_exist) {
  const sql::Query encoding = connection.query("SHOW server_encoding");
  if (encoding->next() && encoding->view(0) != "UTF8" && encoding->view(0) != "SQL_ASCII") {
    throw StoreError(
        fmt::format("its encoding is {}, which cannot hold every id; make it with UTF8", encoding->view(0)));
  }
  connection.run("BEGIN");
  connection.set_timeout(std::chrono::hours{1});
  connection.run("SET LOCAL lock_timeout = 0");
  connection.guard(sql::Guarded::site_ids, 0);
  const std::int64_t found = version_of(connection);
  if (found == 0 && must_exist) throw StoreError("it holds nothing of headcount's");
  if (found > std::ssize(kMigrations)) {
    throw StoreError(fmt::format("a newer headcount wrote it (schema version {}; this one knows up to {})",
                                 found, kMigrations.size()));
  }
  // Not IF NOT EXISTS, which needs the right to make one even where an administrator has.
  if (!connection.number("SELECT 1 FROM pg_namespace WHERE nspname = 'headcount'"))
    connection.script("CREATE SCHEMA headcount");
  for (std::int64_t version = found; version < std::ssize(kMigrations); ++version)
    connection.script(
        fmt::format("{}\n UPDATE schema SET version = {}", kMigrations.at(version), version + 1));
  if (found < std::ssize(kMigrations)) have_vacuum_flush(connection);
  connection.commit();
}

}  // namespace headcount::postgres
