#pragma once

#include <absl/container/flat_hash_map.h>

#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Stores teachers' marks, pupils' check-ins and the phones that they check in with. Safe to use from any
/// thread. Each change is durable on return, and every call may throw StoreError. A change that takes a head
/// throws Conflict if someone may have been erased since.
class MarkStore {
 public:
  explicit MarkStore(sql::Database& database) : database_(database) {}

  /// Each mark replaces the person's, unless that was made later. Returns how many were stored.
  std::int64_t put(const SiteHead& site, std::span<const Mark> marks, Instant now) const;
  /// Returns a day's marks, sorted by class and person. With an empty `class_id`, those of every class.
  std::vector<Mark> marks(SiteKey site, Date date, const std::string& class_id) const;

  /// Only a person's first check-in at a lesson is kept. Returns its time.
  Instant check_in(const SiteHead& site, const CheckIn& scan) const;
  /// Sorted like `marks`.
  std::vector<CheckIn> check_ins(SiteKey site, Date date) const;

  /// Returns false if the person has a phone, or the phone a person.
  bool bind_phone(const SiteHead& site, const std::string& person_id, const std::string& hash,
                  Instant now) const;
  /// Returns an empty id for a phone that is not bound.
  std::string owner_of_phone(SiteKey site, const std::string& hash) const;
  /// Returns when each person's phone was bound.
  absl::flat_hash_map<std::string, Instant> phones(SiteKey site) const;
  /// Also withdraws the person's check-ins at `lessons`.
  void forget_phone(SiteKey site, const std::string& person_id, std::span<const Lesson> lessons) const;

 private:
  sql::Database& database_;
};

namespace sql {

/// Makes the transaction fail with a Conflict if an erasure may have come after the head, and holds off the
/// next.
void require_no_erasure_since(Connection& db, const SiteHead& site);

}  // namespace sql
}  // namespace headcount
