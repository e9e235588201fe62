#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "counting/time.hpp"

namespace headcount::sql {

/// A parameter that binds as bytes, where other strings bind as text. The bytes must outlive the query.
struct Blob {
  std::string_view bytes;
  unsigned postgres_type = 17;  ///< The OID of `bytea`, or of another type whose binary form this is.
};

/// A statement's parameter. The default one is NULL.
struct Value {
  Value() = default;
  Value(std::int64_t number) : held(number) {}
  Value(Instant time) : held(time.time_since_epoch().count()) {}
  Value(Date date) : held(std::int64_t{date.time_since_epoch().count()}) {}
  Value(std::string_view text) : held(text) {}
  Value(const std::string& text) : held(std::string_view(text)) {}
  Value(Blob blob) : held(blob) {}

  std::variant<std::monostate, std::int64_t, std::string_view, Blob> held;
};

/// What a statement returned. Every failure is a StoreError.
class Rows {
 public:
  virtual ~Rows() = default;

  /// Moves to the next row, if there is one.
  virtual bool next() = 0;

  virtual bool null(int column) const = 0;
  virtual std::int64_t integer(int column) const = 0;
  /// The view is valid until the next row, and is empty for NULL.
  virtual std::string_view view(int column) const = 0;

  Instant instant(int column) const { return Instant{Duration{integer(column)}}; }
  std::optional<Instant> instant_or_none(int column) const {
    return null(column) ? std::nullopt : std::optional(instant(column));
  }
  Date date(int column) const { return Date{std::chrono::days{integer(column)}}; }
  std::string text(int column) const { return std::string(view(column)); }
};

/// PostgreSQL sends all rows at once, so a statement that may have many needs a LIMIT.
using Query = std::unique_ptr<Rows>;

/// The kinds of data that Connection::guard locks, so that a site's writers do not change them at the same
/// time.
enum class Guarded : std::uint8_t { site_ids = 1, history, rejections, sketches, musters, keys, erasure };

/// A database connection, for one thread at a time. Every failure is a StoreError.
///
/// Statements are in the SQL that SQLite and PostgreSQL share, with SQLite's `?` and `?N` for parameters.
/// Each statement is prepared once and cached by its address, so its text must never move or change, and it
/// cannot be run again while its rows are being read.
class Connection {
 public:
  virtual ~Connection() = default;

  template <class... Values>
  Query query(const char* sql, const Values&... values) {
    return query_with(sql, std::array<Value, sizeof...(values)>{Value(values)...});
  }

  /// Does not wait for the result. A failure may show only at a later call, or at the commit.
  template <class... Values>
  void run(const char* sql, const Values&... values) {
    run_with(sql, std::array<Value, sizeof...(values)>{Value(values)...});
  }

  /// Like `run`, but fails with a Conflict unless the statement returns or changes a row.
  template <class... Values>
  void demand(const char* otherwise, const char* sql, const Values&... values) {
    demand_with(otherwise, sql, std::array<Value, sizeof...(values)>{Value(values)...});
  }

  /// Returns the first column of the first row, or nothing if there is no row or the value is NULL.
  template <class... Values>
  std::optional<std::int64_t> number(const char* sql, const Values&... values) {
    const Query rows = query(sql, values...);
    return rows->next() && !rows->null(0) ? std::optional(rows->integer(0)) : std::nullopt;
  }

  virtual Query query_with(const char* sql, std::span<const Value> values) = 0;
  virtual void run_with(const char* sql, std::span<const Value> values) = 0;
  virtual void demand_with(const char* otherwise, const char* sql, std::span<const Value> values) = 0;

  /// Runs any number of statements once.
  virtual void script(const std::string& sql) = 0;

  /// Takes a lock until this transaction ends. Another transaction that asks for the same lock waits.
  virtual void guard(Guarded what, std::int64_t site) = 0;

  /// Whether the table `buffered_blocks` may have rows.
  virtual bool buffers_blocks() const { return false; }

  /// Sets how long to wait for a silent server. The timeout applies until the connection is given back.
  virtual void set_timeout(std::chrono::seconds timeout) = 0;
};

}  // namespace headcount::sql
