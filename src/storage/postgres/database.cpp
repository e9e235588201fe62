#include "storage/postgres/database.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "storage/block_rows.hpp"
#include "storage/head_rows.hpp"
#include "storage/postgres/schema.hpp"

namespace headcount::postgres {
namespace {

using namespace std::chrono_literals;

/// Every statement is written for an index, and a plan that is made while a table is empty must not skip it.
/// A commit is acknowledged to senders, so it must be on disk whatever the server's default is. Keepalives
/// free what a host held when it died. Pages that a connection writes go to the disk as they come: the kernel
/// would otherwise write a hundred megabytes at once, and every site's commit would wait behind them.
constexpr std::string_view kSettings = R"sql(
SET search_path = headcount; SET headcount.own = on; SET default_transaction_isolation = 'read committed';
SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
SET backend_flush_after = '256kB';
SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_sort = off; SET jit = off; SET max_parallel_workers_per_gather = 0;
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
)sql";

/// A lock that says that a session is one of a node's for writing.
constexpr std::int64_t kWriterBadge = Connection::kLockSpace + 0x82;

std::string settings_with(std::string_view more) { return std::string(kSettings).append(more); }

/// A node that hangs half way through sending a commit is not idle, so no timeout of the server's ends it.
void end_hung_writers(sql::Connection& db) {
  db.query(
      "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = current_database() "
      "AND usename = current_user AND xact_start IS NOT NULL AND wait_event = 'ClientRead' "
      "AND query_start < clock_timestamp() - interval '5 s' AND pid IN "
      "(SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND CAST(objid AS bigint) = ?)",
      kWriterBadge);
}

}  // namespace

Database::Database(std::string url, Sharing sharing, bool must_exist)
    : url_(std::move(url)),
      name_(name_of(url_)),

      readers_{settings_with("SET idle_in_transaction_session_timeout = 0"), 6},
      writers_{settings_with(
                   fmt::format("SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '2s'; "
                               "SELECT pg_advisory_lock_shared({})",
                               kWriterBadge)),
               2} {
  try {
    prepare_schema(*take_from(writers_), must_exist);
    if (sharing != Sharing::guest) locks_.emplace(url_, std::string(kSettings), sharing == Sharing::alone);
  } catch (const StoreError& error) {
    throw StoreError(fmt::format("cannot use the database {}: {}", name_, error.what()));
  }
}

Database::Pooled Database::take_from(Pool& pool) {
  std::unique_ptr<Connection> connection;
  {
    const MutexLock lock(pool.mutex);
    if (!pool.idle.empty()) {
      connection = std::move(pool.idle.back());
      pool.idle.pop_back();
    }
  }
  if (!connection || !connection->is_sound()) connection = std::make_unique<Connection>(url_, pool.settings);
  return {connection.release(), [&pool](sql::Connection* lent) {
            std::unique_ptr<Connection> used(static_cast<Connection*>(lent));
            used->abandon();
            const MutexLock lock(pool.mutex);
            // The others have most likely gone the same way, and each would take its time to show it.
            if (used->is_broken()) return pool.idle.clear();
            if (pool.idle.size() < pool.most_idle) pool.idle.push_back(std::move(used));
          }};
}

Database::Borrowed Database::read() {
  Pooled connection = take_from(readers_);
  connection->set_timeout(20s);
  connection->run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  return {connection.release(), connection.get_deleter()};
}

void Database::write(Commit commit, const std::function<void(sql::Connection&)>& work) {
  const Pooled connection = take_from(writers_);
  connection->set_timeout(10s);
  connection->run("BEGIN");
  if (commit == Commit::lazy) connection->run("SET LOCAL synchronous_commit = off");
  try {
    work(*connection);
    connection->commit();
  } catch (const LockTimeout&) {
    end_hung_writers(*read());
    throw;
  }
}

std::optional<Instant> Database::server_time() {
  const Borrowed db = read();
  db->set_timeout(2s);
  return Instant{
      Duration{db->number("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)").value()}};
}

void Database::append_rows(sql::Connection& db, std::span<const sql::RecordRow> records) {
  // Two statements for any number of sites, each with an array for a column.
  std::array<Array, 5> heads;
  std::array<Array, 6> blocks;
  bool any_blocks = false;
  for (const sql::RecordRow& record : records) {
    for (std::size_t column = 0;
         const std::int64_t value : {record.site, record.position, record.clock.time_since_epoch().count(),
                                     record.events, record.checksum})
      heads.at(column++).add(value);
    for (const Block& block : record.blocks) {
      for (std::size_t column = 0;
           const std::int64_t value : {record.site, record.position, sql::number_of(block.minute),
                                       std::int64_t{block.kinds}, block.events})
        blocks.at(column++).add(value);
      blocks[5].add(block.bytes);
      any_blocks = true;
    }
  }
  if (records.empty()) return;
  db.demand(sql::kPositionTaken,
            "WITH moved AS (UPDATE sites SET position = r.position, clock = r.clock, events = sites.events + "
            "r.events, mark = r.mark "
            "FROM unnest(?1, ?2, ?3, ?4, ?5) AS r (site, position, clock, events, mark) "
            "WHERE sites.site = r.site AND sites.position = r.position - 1 AND deleted = 0 RETURNING 1) "
            "SELECT 1 FROM moved HAVING count(*) = ?6",
            heads[0].value(), heads[1].value(), heads[2].value(), heads[3].value(), heads[4].value(),
            std::ssize(records));
  if (!any_blocks) return;
  db.run(
      "INSERT INTO blocks (site, position, minute, kinds, events, bytes) SELECT * FROM unnest(?, ?, ?, ?, ?, "
      "?)",
      blocks[0].value(), blocks[1].value(), blocks[2].value(), blocks[3].value(), blocks[4].value(),
      blocks[5].value());
}

void Database::continue_numbering(sql::Connection& connection, const std::string& table,
                                  const std::string& column) {
  connection.script(
      fmt::format("SELECT setval(pg_get_serial_sequence('{0}', '{1}'), max({1})) FROM {0}", table, column));
}

}  // namespace headcount::postgres
