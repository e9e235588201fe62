// The timetable's lessons, and cancelling or moving one.

#include <fmt/format.h>

#include "api/lesson_choice.hpp"
#include "api/register_rows.hpp"
#include "api/routes.hpp"
#include "formats/class_json.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

json::array rows_of(const Call& call, HistoryReader& past, std::span<const Lesson> lessons) {
  json::array rows;
  take_registers(past, call.services.stores, lessons, [&](const Register& taken) {
    AttendanceSum sum;
    for (const Attendee& attendee : taken.people) sum.add(attendee);
    rows.emplace_back(lesson_row(taken, sum, past.rulebook().timezone()));
  });
  return rows;
}

Answer list_lessons(Call& call) {
  HistoryReader past = call.past();
  Window window = window_of_lessons(call, past.site());
  if (!call.text("date") && !call.text("from") && !call.text("to")) {
    const TimeZone& zone = past.rulebook().timezone();
    const Date today = zone.date_of(past.site().clock);
    window = {zone.instant_of(today), zone.instant_of(today + std::chrono::days{1})};
  }
  // A list shows what is left, where totals would be wrong without what is gone.
  const Instant oldest = past.rulebook().timezone().instant_of(oldest_lesson_kept(call, past.site()));
  if (oldest < window.to) window.from = std::max(window.from, oldest);
  std::vector<Lesson> lessons = timetabled_lessons(call, past.site(), window);
  const std::string group = call.id("group");
  const std::string teacher = call.id("teacher");
  std::erase_if(lessons, [&](const Lesson& lesson) {
    return (!group.empty() && lesson.rules->group != group) ||
           (!teacher.empty() && !lesson.is_taught_by(teacher));
  });
  json::object document;
  document["lessons"] = rows_of(call, past, lessons);
  return call.listing(document, "lessons",
                      {"class", "date", "name", "group", "zone_id", "teacher", "from", "to", "status",
                       "moved", "present", "left_early", "late", "absent", "excused", "unlisted", "rate"});
}

Lesson lesson_in_path(const Call& call, const SiteHead& site) {
  return LessonFinder(call, site).find(call.arguments[1], need(parse_date(call.arguments[2], "date")));
}

void audit(const Call& call, std::string_view action, const Lesson& lesson) {
  call.audit(action, {{"class", lesson.class_id}, {"date", format_date(lesson.date)}});
}

/// A mistyped room would leave the register empty.
void require_known_zone(const SiteSettings& settings, const std::string& zone_id) {
  const auto is_held_there = [&](const auto& entry) { return entry.second.zone_id == zone_id; };
  if (zone_id.empty() || settings.zones.empty() || settings.zone(zone_id) ||
      std::ranges::any_of(settings.classes, is_held_there))
    return;
  throw Refusal("not_found", fmt::format("the site's settings have no zone {}", in_quotes(zone_id)));
}

Answer change_lesson(Call& call) {
  LessonChange change = need(read_lesson_change(call.body()));
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Lesson lesson = lesson_in_path(call, site);
  require_known_zone(site.rulebook->settings(), change.zone_id);
  change.class_id = lesson.class_id;
  change.date = lesson.date;
  const std::optional<Lesson> changed =
      Timetable(site.rulebook, {&change, 1}).find(change.class_id, change.date);
  if (!changed)
    throw Refusal("bad_value", "that leaves no lesson, since the site is closed then or the clocks change");
  if (changed->time.length() > std::max<Duration>(std::chrono::hours{12}, lesson.time.length()))
    throw Refusal("bad_value", "end must lie after start, and within 12 hours of it");
  call.services.stores.lessons.put_changes(site.key, {&change, 1});
  audit(call, change.cancelled ? "lesson_cancelled" : "lesson_moved", lesson);
  HistoryReader past = call.past();
  const Lesson now = lesson_in_path(call, past.site());
  return http::json_response(rows_of(call, past, {&now, 1}).front().as_object());
}

Answer restore_lesson(Call& call) {
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Lesson lesson = lesson_in_path(call, site);
  call.services.stores.lessons.remove_change(site.key, lesson.class_id, lesson.date);
  audit(call, "lesson_restored", lesson);
  return http::Response{204};
}

}  // namespace

Routes lesson_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           "/v1/sites/{site}/lessons",
           teachers,
           {"class", "group", "teacher", "date", "from", "to", "format"},
           as_query,
           list_lessons},
          {"PUT",
           "/v1/sites/{site}/lessons/{class}/{date}",
           teachers,
           {},
           on_worker,
           despite_erasures<change_lesson>},
          {"DELETE", "/v1/sites/{site}/lessons/{class}/{date}", teachers, {}, on_worker, restore_lesson}};
}

}  // namespace headcount
