#pragma once

// The one place that knows which stores a server stands on.

#include <memory>
#include <optional>
#include <string>

#include "api/api.hpp"
#include "sql/database.hpp"

namespace headcount {

std::string host_name();

/// A SQLite file or a PostgreSQL URL. Unless it is `shared`, no other
/// process may use it meanwhile. Throws StoreError.
std::unique_ptr<sql::Database> open_database(const std::string& db, bool shared, bool must_exist = false);

struct RateLimit {
  std::int64_t requests = 0;
  Duration period{};
};

class Backend {
 public:
  /// `redis` is empty for live state in memory. Throws std::runtime_error, but not for a Redis that is down.
  Backend(const std::string& db, const std::string& redis);
  ~Backend();

  const Stores& stores() const;
  Shortcuts shortcuts() const;
  /// With Redis only.
  Limiter limiter(RateLimit limit) const;
  /// For messages. It holds no password.
  const std::string& database_name() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace headcount
