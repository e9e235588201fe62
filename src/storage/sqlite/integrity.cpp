#include "storage/sqlite/integrity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "counting/bytes.hpp"
#include "storage/sqlite/record_writer.hpp"
#include "storage/sqlite/schema.hpp"
#include "storage/sqlite/watermark.hpp"

namespace headcount::sqlite {
namespace {

constexpr std::int64_t kSmallFileBytes = std::int64_t{16} << 20;

/// A start reads these anyway, and they do not grow with the journal.
constexpr std::array kCoreTables{"facts", "sites", "epochs", "roster", "keys", "history_cursors"};

[[noreturn]] void damaged(std::string cause) {
  std::ranges::replace(cause, '\n', ' ');
  throw DamagedData("it is damaged: " + cause);
}

/// Also that each row agrees with its indexes.
void check_pages(const sql::Query& verdict) {
  if (verdict->next() && verdict->view(0) != "ok") damaged(verdict->text(0));
}

void check_outline(Connection& connection, const std::filesystem::path& database) {
  if (const std::optional<std::string> name = first_altered_definition(connection))
    damaged(fmt::format("the definition of {} is not headcount's", *name));
  check_watermark(connection, database);
  // These columns change with every commit, for which a second copy would cost another page.
  constexpr const char* kDisagrees = "a site's row does not agree with its journal";
  if (connection.number("SELECT 1 FROM sites WHERE position < rules "
                        "OR position < (SELECT max(position) FROM blocks WHERE site = sites.site) "
                        "OR (events <= 0 AND EXISTS (SELECT 1 FROM blocks WHERE site = sites.site))"))
    damaged(kDisagrees);
  for (const sql::Query ahead =
           connection.query("SELECT site, c.position FROM history_cursors c JOIN sites USING (site) "
                            "WHERE c.position > sites.position");
       ahead->next();) {
    if (last_buffered_position(connection, ahead->integer(0)) < ahead->integer(1)) damaged(kDisagrees);
  }
}

}  // namespace

void check_not_emptied(const std::filesystem::path& database) {
  // To SQLite, one byte is as good as none.
  if (std::filesystem::is_regular_file(database) && std::filesystem::file_size(database) <= 1) {
    damaged(log_bytes(database) > 0 ? "it is empty, but has a write-ahead log beside it"
                                    : "it is empty, so it has lost its events and keys. Restore a backup, or "
                                      "delete the file to start anew");
  }
}

void check_at_start(Connection& connection, const std::filesystem::path& database) {
  const std::int64_t bytes =
      connection.number("PRAGMA page_size").value() * connection.number("PRAGMA page_count").value();
  const auto in_file = static_cast<std::int64_t>(std::filesystem::file_size(database));
  // SQLite asks only whether the last page begins, and not even that if there is a log.
  if (in_file + static_cast<std::int64_t>(log_bytes(database)) < bytes) damaged("it is cut short");
  if (bytes <= kSmallFileBytes) {
    check_pages(connection.query("PRAGMA integrity_check(1)"));
  } else {
    for (const std::string_view table : kCoreTables)
      check_pages(connection.query("SELECT * FROM pragma_integrity_check(?)", table));
  }
  check_outline(connection, database);
}

void check_everything(Connection& connection, const std::filesystem::path& database) {
  check_pages(connection.query("PRAGMA integrity_check(1)"));
  check_outline(connection, database);
  for (const sql::Query row = connection.query(
           "SELECT bytes, block FROM blocks UNION ALL SELECT bytes, block FROM buffered_blocks");
       row->next();) {
    try {
      checked(row->view(0));
    } catch (const DamagedData&) {
      damaged(fmt::format("block {} of the journal fails its checksum", row->integer(1)));
    }
  }
}

}  // namespace headcount::sqlite
