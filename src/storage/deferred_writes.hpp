#pragma once

#include <deque>

#include "storage/database.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {

/// Prepares a transaction without holding the database's write lock, which on SQLite is every site's. Queries
/// run at once, on a snapshot that does not show the deferred writes. Everything else is kept for `replay`.
class DeferredWrites final : public Connection {
 public:
  explicit DeferredWrites(Database& database) : database_(database) {}

  Query query_with(const char* sql, std::span<const Value> values) override {
    return snapshot().query_with(sql, values);
  }
  void run_with(const char* sql, std::span<const Value> values) override;
  void demand_with(const char* otherwise, const char* sql, std::span<const Value> values) override;
  void script(const std::string& sql) override;
  void guard(Guarded what, std::int64_t site) override;
  void set_timeout(std::chrono::seconds timeout) override;

  /// Must be called before the transaction begins. No query may follow.
  void release_snapshot() { snapshot_.reset(); }
  void replay(Connection& db) const;
  /// Applies to the writes that follow, in a database that stages writes.
  void set_staging(Staging staging) { staging_ = database_.stages_writes() ? staging : Staging::none; }
  /// Returns the writes since the last call that are to be staged, and which `replay` leaves out.
  std::vector<std::string> take_staged() { return std::exchange(staged_, {}); }

 private:
  Connection& snapshot();
  /// Returns the values with views of copies that last as long as this object.
  std::vector<Value> keep(std::span<const Value> values);

  Database& database_;
  Database::Borrowed snapshot_;
  std::deque<std::string> texts_;
  Staging staging_ = Staging::none;
  std::vector<std::string> staged_;
  std::vector<std::function<void(Connection&)>> writes_;
};

}  // namespace headcount::sql
