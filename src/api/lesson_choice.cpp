#include "api/lesson_choice.hpp"

#include <fmt/format.h>

#include "counting/zones.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

constexpr std::chrono::days kDay{1};
constexpr std::chrono::days kLongestTerm{400};

Window day_of(Date date, const TimeZone& zone) {
  return {zone.instant_of(date), zone.instant_of(date + kDay)};
}

Refusal not_theirs(const Call& call, const std::string& class_id) {
  return {"forbidden", fmt::format("the key {} is a teacher's, and {} is not their class then",
                                   in_quotes(call.teacher()), in_quotes(class_id))};
}

void require_class(const Call& call, const Timetable& timetable, const std::string& class_id) {
  const ClassSettings* known = timetable.latest(class_id);
  if (!known)
    throw Refusal("not_found", fmt::format("the site's settings have no class {}", in_quotes(class_id)));
  const std::string teacher = call.teacher();
  if (!teacher.empty() && !known->is_taught_by(teacher)) throw not_theirs(call, class_id);
}

Refusal deleted_before(Date oldest) {
  return {"beyond_retention",
          "the site's attendance_retention has deleted the lessons before " + format_date(oldest)};
}

}  // namespace

const std::vector<Lesson>& LessonFinder::lessons_on(Date date) {
  const auto [day, added] = by_day_.try_emplace(date);
  const Window window = day_of(date, site_.rulebook->timezone());
  if (added) day->second = timetable_of(call_.services.stores, site_, window).lessons(window);
  return day->second;
}

const Lesson& LessonFinder::find(const std::string& class_id, Date date, bool any_teacher) {
  const auto among = [&](const std::vector<Lesson>& lessons, bool any_date) {
    const auto found = std::ranges::find_if(lessons, [&](const Lesson& one) {
      return one.class_id == class_id && (any_date || one.date == date);
    });
    return found == lessons.end() ? nullptr : &*found;
  };
  const Lesson* lesson = among(lessons_on(date), false);
  if (!lesson) {
    const TimeZone& zone = site_.rulebook->timezone();
    const Timetable timetable = timetable_of(call_.services.stores, site_, day_of(date, zone));
    if (!any_teacher) require_class(call_, timetable, class_id);
    const std::optional<Lesson> moved = timetable.find(class_id, date);
    lesson = moved ? among(lessons_on(zone.date_of(moved->time.from)), false) : among(lessons_on(date), true);
  }
  if (!lesson)
    throw Refusal("not_found", fmt::format("{} has no lesson on {}", in_quotes(class_id), format_date(date)));
  if (!any_teacher && !call_.teacher().empty() && !lesson->is_taught_by(call_.teacher()))
    throw not_theirs(call_, class_id);
  if (!oldest_) oldest_ = oldest_lesson_kept(call_, site_);
  if (lesson->date < *oldest_) throw deleted_before(*oldest_);
  return *lesson;
}

Date oldest_lesson_kept(const Call& call, const SiteHead& site) {
  return std::max(call.services.stores.lessons.kept_from(site.key),
                  site.rulebook->attendance_limit(site.clock));
}

void require_held(const Lesson& lesson) {
  if (!lesson.cancelled) return;
  throw Refusal("lesson_cancelled", fmt::format("the lesson of {} on {} is cancelled",
                                                in_quotes(lesson.class_id), format_date(lesson.date)));
}

Window window_of_lessons(const Call& call, const SiteHead& site) {
  if (!call.text("date")) return call.window(site);
  if (call.text("from") || call.text("to")) throw Refusal("bad_value", "give date, or from and to, not both");
  return day_of(need(parse_date(*call.text("date"), "date")), site.rulebook->timezone());
}

std::vector<Lesson> timetabled_lessons(const Call& call, const SiteHead& site, Window window) {
  if (window.length() > kLongestTerm)
    throw Refusal("bad_value",
                  fmt::format("from and to must be at most {} days apart", kLongestTerm.count()));
  const Date first = site.rulebook->timezone().date_of(window.from);
  const Date oldest = oldest_lesson_kept(call, site);
  if (first < oldest) throw deleted_before(oldest);
  const Timetable timetable = timetable_of(call.services.stores, site, window);
  const std::string class_id = call.id("class");
  if (!class_id.empty()) require_class(call, timetable, class_id);
  if (call.text("date") && timetable.find(class_id, first))
    return {LessonFinder(call, site).find(class_id, first)};

  std::vector<Lesson> lessons = timetable.lessons(window);
  Zones zones(site.rulebook);
  const ZoneIndex outer = zones.intern(call.id("zone_id"));
  const bool known = outer == kSite || zones.today()[outer].declared ||
                     std::ranges::count(lessons, call.id("zone_id"), &Lesson::zone_id) > 0;
  if (!known)
    throw Refusal("not_found", "zone_id is not in the site's settings, and no lesson is held there");
  const std::string teacher = call.teacher();
  std::erase_if(lessons, [&](const Lesson& lesson) {
    return (!class_id.empty() && lesson.class_id != class_id) || lesson.date < oldest ||
           (!teacher.empty() && !lesson.is_taught_by(teacher)) ||
           (outer != kSite && !zones.today().within(zones.intern(lesson.zone_id), outer));
  });
  return lessons;
}

}  // namespace headcount
