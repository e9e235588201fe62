#include "storage/sqlite/connection.hpp"

#include <sqlite3.h>

#include <system_error>

#include "counting/overloaded.hpp"
#include "storage/journal.hpp"

namespace headcount::sqlite {
namespace {

void check(int status, sqlite3* connection) {
  if (status == SQLITE_OK) return;
  std::string message = sqlite3_errmsg(connection);
  const int cause = sqlite3_system_errno(connection);
  if (cause != 0 && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN)) {
    message += ": " + std::system_category().message(cause);
  }
  throw StoreError(message);
}

/// SQLite takes a null pointer as NULL, even with a length of 0.
const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

/// One run of a prepared statement.
class Run final : public sql::Rows {
 public:
  Run(sqlite3_stmt* statement, std::span<const sql::Value> values) : statement_(statement) {
    int place = 0;
    const Overloaded bind{[&](std::monostate) { return sqlite3_bind_null(statement, place); },
                          [&](std::int64_t number) { return sqlite3_bind_int64(statement, place, number); },
                          [&](std::string_view text) {
                            // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
                            return sqlite3_bind_text64(statement, place, data_of(text), text.size(),
                                                       SQLITE_TRANSIENT, SQLITE_UTF8);
                          },
                          [&](sql::Blob blob) {
                            return sqlite3_bind_blob64(statement, place, data_of(blob.bytes),
                                                       blob.bytes.size(), SQLITE_STATIC);
                          }};
    for (const sql::Value& value : values) {
      ++place;
      check(std::visit(bind, value.held), sqlite3_db_handle(statement));
    }
  }

  bool next() override {
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) check(status, sqlite3_db_handle(statement_.get()));
    return status == SQLITE_ROW;
  }

  bool null(int column) const override {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
  }
  std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_.get(), column); }

  std::string_view view(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
  }

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const {
      sqlite3_reset(statement);
      sqlite3_clear_bindings(statement);
    }
  };

  std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

}  // namespace

std::filesystem::path file_beside(const std::filesystem::path& database, std::string_view suffix) {
  return std::filesystem::weakly_canonical(database) += suffix;
}

std::uintmax_t log_bytes(const std::filesystem::path& database) {
  std::error_code none;
  const std::uintmax_t bytes = std::filesystem::file_size(file_beside(database, "-wal"), none);
  return none ? 0 : bytes;
}

void Connection::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Connection::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Connection::Connection(const std::string& path, bool writes) {
  // SQLite's tally of its own memory takes one lock, shared by all connections, for every allocation.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* opened = nullptr;
  const int flags = SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
  const int status = sqlite3_open_v2(path.c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  check(status, opened);
  wait_for_locks(kUsualTimeout);
}

void Connection::wait_for_locks(std::chrono::milliseconds patience) noexcept {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(patience.count()));
}

void Connection::report_log_frames(std::atomic<int>& frames) noexcept {
  const auto store = [](void* into, sqlite3* /*connection*/, const char* /*schema*/, int count) {
    *static_cast<std::atomic<int>*>(into) = count;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection_.get(), store, &frames);
}

void Connection::keep_log(bool keep) noexcept {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep ? 1 : 0, nullptr);
}

sqlite3_stmt* Connection::prepare(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr),
          connection_.get());
    statement.reset(prepared);
  }
  return statement.get();
}

void Connection::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr), connection_.get());
}

sql::Query Connection::query_with(const char* sql, std::span<const sql::Value> values) {
  return std::make_unique<Run>(prepare(sql), values);
}

void Connection::run_with(const char* sql, std::span<const sql::Value> values) {
  Run(prepare(sql), values).next();
}

void Connection::demand_with(const char* otherwise, const char* sql, std::span<const sql::Value> values) {
  sqlite3_stmt* statement = prepare(sql);
  if (Run(statement, values).next()) return;
  if (sqlite3_stmt_readonly(statement) || sqlite3_changes(connection_.get()) == 0) throw Conflict(otherwise);
}

void Connection::abandon() noexcept {
  if (!sqlite3_get_autocommit(connection_.get()))
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace headcount::sqlite
