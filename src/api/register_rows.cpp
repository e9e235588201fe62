#include "api/register_rows.hpp"

#include "api/call.hpp"
#include "formats/class_json.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

// Each list is in the order of its type's values.
constexpr std::array<std::string_view, 4> kLessonStatuses{"upcoming", "taken", "not_taken", "cancelled"};
constexpr std::array<std::string_view, 3> kWays{"", "swipe", "qr"};

void write_lesson(json::object& row, const Lesson& lesson, const TimeZone& zone) {
  row["class"] = text_or_null(lesson.class_id);
  row["date"] = text_or_null(lesson.class_id.empty() ? "" : format_date(lesson.date));
  row["from"] = format_time(lesson.time.from, zone);
  row["to"] = format_time(lesson.time.to, zone);
}

json::value mark_of(const Attendee& attendee, const TimeZone& zone) {
  const Mark* mark = attendee.mark;
  if (!mark || !mark->status) return nullptr;
  return {{"status", name_of(*mark->status)},           {"code", text_or_null(mark->code)},
          {"note", text_or_null(mark->note)},           {"time", time_or_null(mark->time, zone)},
          {"marked_by", text_or_null(mark->marked_by)}, {"marked_at", format_time(mark->marked_at, zone)}};
}

}  // namespace

void write_sum(json::object& row, const AttendanceSum& sum) {
  for (std::size_t status = kAttendanceNames.size(); status-- > 0;)
    row[kAttendanceNames.at(status)] = sum.statuses.at(status);
  row["minutes"] = minutes_of(sum.time);
  const std::optional<double> rate = sum.rate();
  row["rate"] = rate ? json::value(*rate) : json::value();
}

json::object lesson_row(const Register& taken, const AttendanceSum& sum, const TimeZone& zone) {
  const Lesson& lesson = taken.lesson;
  json::object row;
  write_lesson(row, lesson, zone);
  row["name"] = text_or_null(lesson.latest->name);
  row["group"] = text_or_null(lesson.rules->group);
  row["zone_id"] = text_or_null(lesson.zone_id);
  row["teacher"] = text_or_null(lesson.teacher());
  row["status"] = kLessonStatuses.at(static_cast<std::size_t>(taken.status));
  row["moved"] = lesson.moved;
  row["evidence"] = kEvidenceNames.at(static_cast<std::size_t>(taken.evidence));
  write_sum(row, sum);
  return row;
}

json::object attendee_row(const Attendee& attendee, const Lesson& lesson, std::optional<Instant> phone_bound,
                          const Rulebook& rulebook) {
  const TimeZone& zone = rulebook.timezone();
  json::object row = person_row(std::string(attendee.person_id), rulebook.roster());
  row["status"] = name_of(attendee.status);
  row["unmarked"] = name_of(attendee.unmarked);
  const std::string_view way = kWays.at(static_cast<std::size_t>(attendee.via));
  row["unmarked_via"] = text_or_null(way);
  row["via"] = text_or_null(attendee.mark ? "mark" : way);
  row["mark"] = mark_of(attendee, zone);
  const Window open{lesson.time.from - lesson.rules->early, lesson.time.to};
  row["phone"] = text_or_null(!phone_bound ? "" : open.contains(*phone_bound) ? "new" : "known");
  row["arrived"] = time_or_null(attendee.arrived, zone);
  row["left"] = time_or_null(attendee.left, zone);
  row["minutes"] = minutes_of(attendee.time);
  row["late"] = attendee.late;
  row["left_early"] = attendee.left_early;
  row["excused"] = attendee.excused;
  write_lesson(row, lesson, zone);
  return row;
}

}  // namespace headcount
