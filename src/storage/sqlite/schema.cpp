#include "storage/sqlite/schema.hpp"

#include <fmt/format.h>

#include <array>

#include "storage/journal.hpp"
#include "storage/migrations.hpp"

namespace headcount::sqlite {
namespace {

constexpr std::int64_t kApplicationId = 0x48444354;  // "HDCT"

const std::vector<std::string> kMigrations = sql::migrations_for(sql::Engine::sqlite);

}  // namespace

std::int64_t schema_version(Connection& connection, const std::filesystem::path& path) {
  const std::int64_t application = connection.number("PRAGMA application_id").value();
  const std::int64_t version = connection.number("PRAGMA user_version").value();
  // Asked only now, since the first read rolls a first start that was cut short back to no bytes at all.
  const bool empty = std::filesystem::is_empty(path);
  if (!empty && (application != kApplicationId || version < 1))
    throw StoreError("it is not a headcount database");
  if (version > std::ssize(kMigrations)) {
    throw StoreError(fmt::format("a newer headcount wrote it (schema version {}; this one knows up to {})",
                                 version, kMigrations.size()));
  }
  return version;
}

std::optional<std::string> first_altered_definition(Connection& connection) {
  Connection model(":memory:", true);
  const std::int64_t version = connection.number("PRAGMA user_version").value();
  for (std::int64_t step = 0; step < version; ++step) model.script(kMigrations.at(step));
  for (const sql::Query row = model.query("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL");
       row->next();) {
    if (!connection.number("SELECT 1 FROM sqlite_schema WHERE name = ? AND sql = ?", row->view(0),
                           row->view(1)))
      return row->text(0);
  }
  return std::nullopt;
}

void prepare_schema(Connection& connection, const std::filesystem::path& path) {
  for (std::int64_t version = schema_version(connection, path); version < std::ssize(kMigrations);
       ++version) {
    connection.script(
        fmt::format("BEGIN IMMEDIATE; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                    kMigrations.at(version), kApplicationId, version + 1));
  }
}

}  // namespace headcount::sqlite
