#pragma once

#include <absl/container/flat_hash_map.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "counting/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace headcount::sqlite {

/// Binds as a BLOB; other strings bind as TEXT.
struct Blob {
  std::string_view bytes;
};

/// One run of a prepared statement. Every failure is a StoreError.
class Query {
 public:
  explicit Query(sqlite3_stmt* statement) : statement_(statement) {}

  /// Moves to the next row, if there is one.
  bool next();

  bool null(int column) const;
  std::int64_t integer(int column) const;
  Instant instant(int column) const { return Instant{Duration{integer(column)}}; }
  /// Good until the next row.
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }

  void bind(int place, std::int64_t value);
  void bind(int place, Instant value) { bind(place, value.time_since_epoch().count()); }
  void bind(int place, std::string_view value);
  /// Its bytes must outlive the query.
  void bind(int place, Blob value);

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };

  std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

/// A SQLite connection, for one thread at a time. Every failure is a StoreError.
class Connection {
 public:
  Connection(const std::string& path, bool writes);

  /// `sql` is a string literal: it is prepared once and found again by its address. So one statement cannot
  /// be run again while its rows are being read.
  template <class... Values>
  Query query(const char* sql, const Values&... values) {
    Query query(prepare(sql));
    [[maybe_unused]] int place = 0;
    (query.bind(++place, values), ...);
    return query;
  }

  /// Returns the number of rows that it changed.
  template <class... Values>
  std::int64_t run(const char* sql, const Values&... values) {
    query(sql, values...).next();
    return changed_rows();
  }

  /// The first column of the first row, unless there is none or it is null.
  template <class... Values>
  std::optional<std::int64_t> number(const char* sql, const Values&... values) {
    Query rows = query(sql, values...);
    return rows.next() && !rows.null(0) ? std::optional(rows.integer(0)) : std::nullopt;
  }

  /// Runs any number of statements once.
  void script(const std::string& sql);

  std::int64_t last_row() const;

  /// Rolls back any transaction that is open.
  void abandon() noexcept;

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepare(const char* sql);
  std::int64_t changed_rows() const;

  std::unique_ptr<sqlite3, Close> connection_;
  absl::flat_hash_map<const void*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace headcount::sqlite
