#pragma once

// The only code that chooses a server's stores.

#include <memory>
#include <optional>
#include <string>

#include "api/api.hpp"
#include "storage/postgres/database.hpp"

namespace headcount {

std::string host_name();

Instant system_time();
bool is_file_name(const std::string& db);
/// Throws StoreError if `db` looks like a mistyped database URL. The message does not repeat the URL.
void require_file_name(const std::string& db);

/// Who else may use a database meanwhile.
using Sharing = postgres::Database::Sharing;

/// Opens a SQLite file or a PostgreSQL URL. Throws StoreError.
std::unique_ptr<sql::Database> open_database(const std::string& db, Sharing sharing, bool must_exist = false);

/// Returns the start of the database's keys in Redis, after any prefix in Redis's URL. Each database has keys
/// of its own, so that several can share a Redis and none takes another's counts. Throws std::runtime_error.
std::string redis_prefix_of(sql::Database& database, const std::string& db);

class Backend {
 public:
  /// `redis` is empty for live state in memory. Throws std::runtime_error, but not for a Redis that is down
  /// or whose user lacks a right.
  Backend(const std::string& db, const std::string& redis);
  ~Backend();

  const Stores& stores() const;
  /// With Redis, all nodes share the limiter with this name.
  Limiter limiter(const std::string& name, RateLimit limit) const;
  /// Returns a name for messages, which holds no password.
  const std::string& database_name() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace headcount
