#pragma once

#include <absl/container/flat_hash_map.h>

#include "storage/connection.hpp"
#include "storage/journal.hpp"

namespace headcount::sql {

/// Maintains the tables that summarise one site's events, in the transactions that append them: each card's
/// first swipe and the day after its last, each device's latest time, and the size of each upload. It caches
/// what it has written, so that most events cost no statement, and must therefore be discarded if a
/// transaction fails. Not thread-safe.
class EventIndexes {
 public:
  /// `record` is the record that brings the events, or that has changed them.
  void write(Connection& db, const Record& record, std::span<const Event> events);

 private:
  void write_pass(Connection& db, const Record& record, const Pass& pass, Instant time);
  void write_swipe(Connection& db, SiteKey site, const std::string& card_id, Instant time);
  void write_device_time(Connection& db, SiteKey site, const Event& event);

  /// A rewrite, perhaps on another node, may have taken rows away.
  Position rewritten_ = 0;
  bool leased_ = false;   ///< The site is in `leased_sites`.
  bool punched_ = false;  ///< The site is in `punch_cursors`.
  absl::flat_hash_map<std::string, Window> swipes_;
  absl::flat_hash_map<std::string, Instant> device_times_;
};

}  // namespace headcount::sql
