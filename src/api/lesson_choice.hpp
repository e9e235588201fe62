#pragma once

// Which lessons a call is about. Each function throws a Refusal for a teacher who asks about another's class.

#include "api/call.hpp"
#include "counting/timetable.hpp"

namespace headcount {

/// Looks up lessons by class and date, for one request.
class LessonFinder {
 public:
  /// The call must outlive the finder.
  LessonFinder(const Call& call, SiteHead site) : call_(call), site_(std::move(site)) {}

  /// Returns the lesson, with its neighbours, that has this date in the timetable or else was moved to it.
  /// With `any_teacher`, it does not ask who is calling.
  const Lesson& find(const std::string& class_id, Date date, bool any_teacher = false);

 private:
  const std::vector<Lesson>& lessons_on(Date date);

  const Call& call_;
  SiteHead site_;
  std::optional<Date> oldest_;
  std::map<Date, std::vector<Lesson>> by_day_;
};

/// Returns the first date whose lessons the site's `attendance_retention` has left.
Date oldest_lesson_kept(const Call& call, const SiteHead& site);

/// Throws a Refusal if the lesson is cancelled.
void require_held(const Lesson& lesson);

/// Returns the window of `date`, or of `from` and `to`.
Window window_of_lessons(const Call& call, const SiteHead& site);

/// Returns the timetable's lessons in the window that the parameters `class` and `zone_id` select, and that
/// the caller may see. With `class` and `date`, that is one lesson or none.
std::vector<Lesson> timetabled_lessons(const Call& call, const SiteHead& site, Window window);

}  // namespace headcount
