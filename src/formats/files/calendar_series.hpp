#pragma once

#include <vector>

#include "formats/files/calendar_entries.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// When a lesson takes place, on the site's clock.
struct LocalLesson {
  Date date;
  TimeOfDay start{}, end{};

  static LocalLesson of(Instant start, Duration length, const TimeZone& zone);
};

/// Turns one weekly rule into classes, without listing its lessons. That is one class, unless the rule skips
/// weeks and its weeks do not start on the site's Monday.
class CalendarSeries {
 public:
  /// `details` has all but the days, dates and times. `start` and `zone` must outlive the series.
  CalendarSeries(const ListedClass& details, const CalendarTime& start, Duration length,
                 const WeeklyRule& rule, const TimeZone& zone);

  /// Whether the rule ends before its first lesson.
  bool empty() const { return classes_.empty(); }

  /// Moves the lessons that a change of either clock puts at another local time. Returns false if the series
  /// has such lessons and is too long for that.
  bool follow_clock_changes();

  bool has_lesson_at(Instant time) const;
  void cancel(const CalendarTime& usual);
  /// Returns false if the series has no lesson on the day of `usual`. An empty `zone_id` is the usual room.
  bool move(const CalendarTime& usual, const LocalLesson& lesson, const std::string& zone_id);

  std::vector<ListedClass> take() &&;

 private:
  Date date_of(const CalendarTime& time) const;
  const ListedClass* class_on(Date date) const;
  bool move_on(Date date, const LocalLesson& lesson, const std::string& zone_id);
  Instant start_on(Date date) const;

  const CalendarTime& start_;
  Duration length_;
  const TimeZone& zone_;
  LocalLesson first_;        ///< The entry's own start.
  std::chrono::days shift_;  ///< How far the site's date is ahead of the calendar's at that start.
  std::vector<ListedClass> classes_;
  std::map<Date, LessonChange> changes_;
};

}  // namespace headcount::files
