#pragma once

#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Stores the changes of single lessons, and the swipes of lessons whose events retention has deleted. Safe
/// to use from any thread; every call may throw StoreError.
class LessonStore {
 public:
  explicit LessonStore(sql::Database& database) : database_(database) {}

  /// Returns the changes of the lessons that the timetable has on these dates, or that are moved to them.
  std::vector<LessonChange> changes(SiteKey site, DateRange dates) const;
  /// Each replaces any earlier change of its lesson. Durable on return.
  void put_changes(SiteKey site, std::span<const LessonChange> changes) const;
  void remove_change(SiteKey site, const std::string& class_id, Date date) const;

  /// Returns what a Truncation has kept of a day's lessons.
  std::vector<LessonSwipes> swipes(SiteKey site, Date date) const;

  /// The date after the last lesson that purge_before has deleted something of; kMinDate if there is none.
  Date kept_from(SiteKey site) const;
  /// Whether a mark, a check-in or a swipe is stored for a lesson before `date`.
  bool has_results_before(SiteKey site, Date date) const;
  /// Deletes all that is stored of the oldest day before `date`, which starts at `midnight`. Returns false if
  /// nothing was left.
  bool purge_before(SiteKey site, Date date, Instant midnight) const;

 private:
  sql::Database& database_;
};

namespace sql {

void write_lesson_swipes(Connection& db, SiteKey site, std::span<const LessonSwipes> lessons);
void rename_in_lesson_swipes(Connection& db, SiteKey site, const Pseudonym& pseudonym);
/// Deletes the results of the oldest day before `date`, and returns false if there is none.
bool purge_oldest_lessons(Connection& db, SiteKey site, Date date);

}  // namespace sql
}  // namespace headcount
