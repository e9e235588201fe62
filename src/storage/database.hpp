#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/mutex.hpp"
#include "storage/blocks.hpp"
#include "storage/connection.hpp"

namespace headcount::sql {

/// What every record changes, whatever its kind.
struct RecordRow {
  SiteKey site = 0;
  Position position = 0;
  Instant clock;
  std::int64_t events = 0;
  std::int64_t checksum = 0;
  std::vector<Block> blocks;
};

/// SQLite or PostgreSQL, with this version's schema. Safe to use from any thread; every call may throw
/// StoreError.
class Database {
 public:
  enum class Commit : std::uint8_t {
    synced,  ///< The commit is on disk when `write` returns.
    lazy,    ///< Atomic, but a power cut may lose it until the next synced commit.
  };

  using Borrowed = std::unique_ptr<Connection, std::function<void(Connection*)>>;

  virtual ~Database() = default;

  /// Returns a name for messages, which holds no password.
  virtual const std::string& name() const = 0;

  /// Returns a connection that sees a snapshot of the database, from its first read until it is released.
  virtual Borrowed read() = 0;

  /// Runs `work` in a transaction, which is rolled back if `work` throws. Transactions may run concurrently,
  /// except where they take the same Connection::guard. Throws CommitUnknown if the connection broke in the
  /// commit.
  virtual void write(Commit commit, const std::function<void(Connection&)>& work) = 0;

  /// Runs one INSERT ... RETURNING durably, and returns the number that it gives.
  std::int64_t insert(const char* sql, const auto&... values) {
    std::int64_t id = 0;
    write(Commit::synced, [&](Connection& db) { id = db.number(sql, values...).value(); });
    return id;
  }

  /// Moves each site's head on to its record, and stores the record's blocks. A site that is not at the
  /// position before makes the transaction fail with a Conflict. `db` is from `write`.
  virtual void append_rows(Connection& db, std::span<const RecordRow> records) = 0;

  // These two implement Journal::lock and Journal::unlock.
  virtual WriteLocks lock_sites(std::span<const SiteKey> sites, bool wait_for_first) = 0;
  virtual void unlock_sites(std::span<const SiteKey> /*sites*/, std::int64_t /*connection_epoch*/) noexcept {}
  virtual std::int64_t connection_epoch() const { return 1; }

  /// Files the buffered blocks if none has been added since the last call. For one thread.
  virtual void file_idle_buffer() {}

  /// Moves the write-ahead log into the database, if that is this process's job. Once this has been called,
  /// commits no longer do it, so it must then be called many times a second. For one thread.
  virtual void checkpoint_log() {}
  /// Whether overlapping readers have kept the write-ahead log from starting over for too long.
  virtual bool log_is_long() const { return false; }

  /// Whether large rewrites go through the table `staged_writes`. See storage/staged_writes.hpp.
  virtual bool stages_writes() const { return false; }
  Mutex& staging_mutex() { return staging_mutex_; }

  /// Notes that a site's record is on disk, for an engine that would not notice its loss. It never throws.
  virtual void note_head(std::int64_t /*site*/, std::int64_t /*position*/) {}

  /// Overwrites the deleted rows in the write-ahead log, if that is this process's job.
  virtual void wipe_log() = 0;

  /// Returns the time on the database's server, or nothing for an embedded database.
  virtual std::optional<Instant> server_time() { return std::nullopt; }

  /// Advances the column's sequence past the values that were inserted explicitly.
  virtual void continue_numbering(Connection& connection, const std::string& table,
                                  const std::string& column) = 0;

 private:
  Mutex staging_mutex_;
};

}  // namespace headcount::sql
