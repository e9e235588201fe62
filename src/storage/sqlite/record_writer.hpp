#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>

#include "storage/database.hpp"

namespace headcount::sqlite {

/// Writes records to `sites` and `blocks`, or to the buffer that storage/block_rows.hpp explains. For one
/// thread at a time, within a transaction of the database's one writing connection.
class RecordWriter {
 public:
  /// Implements sql::Database::append_rows. Only the process that owns the file may buffer.
  void append(sql::Connection& db, std::span<const sql::RecordRow> records, bool is_owner);

  /// Must be called after a transaction has been rolled back.
  void forget() { buffered_positions_.reset(); }

 private:
  /// Each site's last buffered record. An entry may outlive its row, since `sites` is then no further back.
  std::optional<absl::flat_hash_map<SiteKey, Position>> buffered_positions_;
};

/// Returns the position of the site's last buffered record, or 0. The file may have any version's schema.
Position last_buffered_position(sql::Connection& db, SiteKey site);

}  // namespace headcount::sqlite
