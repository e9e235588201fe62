// Tables are copied in the order of their keys, a page a commit. So the last row that the target has is where
// an interrupted transfer goes on, and no progress needs recording.

#include "storage/transfer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "counting/bytes.hpp"
#include "storage/block_rows.hpp"
#include "storage/journal.hpp"
#include "storage/staged_writes.hpp"
#include "storage/table_rules.hpp"

namespace headcount::sql {
namespace {

using namespace std::chrono_literals;

using Names = std::vector<std::string>;

/// A table's columns, and the statements that copy it.
struct Table : TableSchema {
  Table(const TableSchema& schema, std::int64_t rows_in_a_page) : TableSchema(schema), page(rows_in_a_page) {
    if (name == "blocks") {
      // Its number alone has no index in PostgreSQL, so the key is (site, position, minute, block).
      key_size = 4;
      std::rotate(columns.begin(), columns.begin() + 1, columns.begin() + 4);
    }
    Names all;
    std::ranges::transform(columns, std::back_inserter(all), &Column::name);
    const Names keys(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(key_size));
    const auto list = [](const Names& names, const char* between = ", ") {
      return fmt::to_string(fmt::join(names, between));
    };
    const auto marks = [&](const Names& names) { return list(Names(names.size(), "?")); };
    const std::string select = fmt::format("SELECT {} FROM {}", list(all), name);
    first_page = fmt::format("{} ORDER BY {} LIMIT ?", select, list(keys));
    next_page = fmt::format("{0} WHERE ({1}) > ({2}) ORDER BY {1} LIMIT ?", select, list(keys), marks(keys));
    last_row = fmt::format("{} ORDER BY {} DESC LIMIT 1", select, list(keys, " DESC, "));
    insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", name, list(all), marks(all));
  }

  std::int64_t page;
  std::string first_page, next_page, last_row, insert;
};

/// Each comes after those that it refers to. `facts` describes one database, and is not copied.
const std::vector<Table>& tables() {
  static const std::vector<Table> all = [] {
    std::vector<Table> copied;
    for (std::size_t at = 0; at < table_schemas().size(); ++at) {
      if (table_schemas()[at].name != "facts")
        copied.emplace_back(table_schemas()[at], table_rules()[at].rows_in_a_page);
    }
    return copied;
  }();
  return all;
}

using Cell = std::variant<std::monostate, std::int64_t, std::string>;
using Row = std::vector<Cell>;

std::vector<Row> rows_of(const Table& table, const Query& query) {
  std::vector<Row> rows;
  while (query->next()) {
    Row& row = rows.emplace_back(table.columns.size());
    for (int column = 0; column < std::ssize(row); ++column) {
      if (query->null(column)) continue;
      const bool whole = table.columns[column].type == Column::Type::integer;
      row[column] = whole ? Cell(query->integer(column)) : Cell(query->text(column));
    }
  }
  return rows;
}

std::vector<Value> values_of(const Table& table, std::span<const Cell> cells) {
  std::vector<Value> values(cells.size());
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (const auto* number = std::get_if<std::int64_t>(&cells[column])) values[column] = *number;
    if (const auto* bytes = std::get_if<std::string>(&cells[column]))
      values[column] = table.columns[column].type == Column::Type::blob ? Value(Blob{*bytes}) : Value(*bytes);
  }
  return values;
}

/// The page after the last of `before`; with none, the first.
std::vector<Row> page_after(Database& database, const Table& table, const std::vector<Row>& before) {
  const Database::Borrowed db = database.read();
  db->set_timeout(10min);
  if (before.empty()) return rows_of(table, db->query(table.first_page.c_str(), table.page));
  std::vector<Value> values = values_of(table, std::span(before.back()).first(table.key_size));
  values.emplace_back(table.page);
  return rows_of(table, db->query_with(table.next_page.c_str(), values));
}

void write(Database& target, Database::Commit commit, const std::function<void(Connection&)>& work) {
  target.write(commit, [&](Connection& db) {
    db.set_timeout(1h);
    work(db);
  });
}

void copy(Database& source, Database& target, const Table& table) {
  std::vector<Row> rows = rows_of(table, target.read()->query(table.last_row.c_str()));
  while (!(rows = page_after(source, table, rows)).empty()) {
    write(target, Database::Commit::lazy, [&](Connection& db) {
      for (const Row& row : rows) db.run_with(table.insert.c_str(), values_of(table, row));
    });
  }
  const Column& numbered = table.columns[table.key_size - 1];
  if (numbered.type != Column::Type::integer) return;
  write(target, Database::Commit::lazy,
        [&](Connection& db) { target.continue_numbering(db, table.name, numbered.name); });
}

/// Returns the number of rows.
std::int64_t compare(Database& source, Database& target, const Table& table) {
  std::int64_t count = 0;
  std::vector<Row> rows;
  do {
    const std::vector<Row> copied = page_after(target, table, rows);
    rows = page_after(source, table, rows);
    if (rows != copied) throw StoreError(fmt::format("the copy of the table {} differs", table.name));
    count += std::ssize(rows);
    if (table.name != "blocks") continue;
    for (const Row& row : rows) checked(std::get<std::string>(row.back()));
  } while (!rows.empty());
  return count;
}

std::optional<std::string> filling_from(Database& database) {
  const Database::Borrowed db = database.read();
  const Query row = db->query("SELECT filling_from FROM facts");
  return row->next() && !row->null(0) ? std::optional(row->text(0)) : std::nullopt;
}

/// A server's first start leaves a site `default` that nobody has touched.
bool holds_data(Database& database) {
  return database.read()
      ->number(
          "SELECT 1 FROM sites WHERE site_id <> 'default' OR events > 0 OR rules > 1 "
          "UNION ALL SELECT 1 FROM sketches UNION ALL SELECT 1 FROM keys LIMIT 1")
      .has_value();
}

void start_over(Database& target, const std::string& source_identity) {
  write(target, Database::Commit::synced, [&](Connection& db) {
    for (const char* all : {"DELETE FROM blocks", "DELETE FROM sites", "DELETE FROM deleted_sites",
                            "DELETE FROM webhooks", "DELETE FROM keys", "DELETE FROM audit"})
      db.run(all);
    // What Redis holds under its old identity is not of these sites.
    db.run("UPDATE facts SET filling_from = ?1, identity = substr(identity, 1, 6) || substr(?1, 1, 6)",
           source_identity);
  });
}

}  // namespace

std::string identity_of(Database& database) {
  const Database::Borrowed db = database.read();
  const Query row = db->query("SELECT identity FROM facts");
  if (!row->next()) throw DamagedData("the table facts is empty");
  return row->text(0);
}

void require_whole(Database& database) {
  if (filling_from(database))
    throw StoreError("`headcount migrate` has not finished filling it; run that command again");
}

Transferred transfer(Database& source, Database& target,
                     const std::function<void(const std::string&)>& tell) {
  if (filling_from(source)) throw StoreError(source.name() + " is itself a copy that was not finished");

  flush_buffered_blocks(source);
  clear_staged_writes(source);
  const std::string identity = identity_of(source);
  const std::optional<std::string> begun = filling_from(target);
  if (begun ? *begun != identity : holds_data(target)) {
    throw StoreError(fmt::format("{} holds {}; give a new database", target.name(),
                                 begun ? "an unfinished copy of another database" : "data already"));
  }

  Transferred done{.resumed = begun.has_value()};
  const auto copy_and_compare = [&] {
    for (const Table& table : tables()) copy(source, target, table);
    tell("copied; comparing");
    done.rows = 0;
    for (const Table& table : tables()) done.rows += compare(source, target, table);
  };
  if (done.resumed) {
    tell("going on where the last run stopped");
    try {
      // Cheap, and it shows most changes of the source before anything more is copied.
      copy(source, target, tables().front());
      compare(source, target, tables().front());
      copy_and_compare();
    } catch (const StoreError& error) {
      // With a server down these throw, and the part that is copied stays.
      identity_of(source);
      identity_of(target);
      tell(fmt::format("starting over, since the source has changed meanwhile ({})", error.what()));
      done.resumed = false;
    }
  }
  if (!done.resumed) {
    start_over(target, identity);
    copy_and_compare();
  }

  write(target, Database::Commit::synced,
        [](Connection& db) { db.run("UPDATE facts SET filling_from = NULL"); });
  const Database::Borrowed db = target.read();
  done.sites = db->number("SELECT count(*) FROM sites WHERE deleted = 0").value_or(0);
  done.events = db->number("SELECT CAST(sum(events) AS BIGINT) FROM sites WHERE deleted = 0").value_or(0);
  return done;
}

}  // namespace headcount::sql
