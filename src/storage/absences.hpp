#pragma once

#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// A person is absent from a lesson or, with an empty id, its register is not taken.
struct Absence {
  static constexpr std::string_view kAbsent = "absent", kNotTaken = "register_not_taken";

  Date date;
  std::string class_id;
  std::string person_id;

  std::string_view kind() const { return person_id.empty() ? kNotTaken : kAbsent; }
  auto operator<=>(const Absence&) const = default;
};

/// Remembers which absences the webhooks have been told of, so that each is told once, whichever node notices
/// it, and can be retracted. Safe to use from any thread; every call may throw StoreError.
class AbsenceStore {
 public:
  explicit AbsenceStore(sql::Database& database) : database_(database) {}

  /// Whether any registered webhook asks for absences.
  bool wanted() const;
  std::vector<Absence> told(SiteKey site) const;
  /// Queues a notice in the Outbox for each absence whose state this changes. Throws Conflict if someone may
  /// have been erased since the head.
  void tell(const SiteHead& site, std::span<const Absence> raised, std::span<const Absence> retracted) const;
  /// Forgets the absences of all sites that were told before `time`.
  void forget_before(Instant time) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
