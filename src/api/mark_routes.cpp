// A teacher's marks.

#include <fmt/format.h>

#include "api/lesson_choice.hpp"
#include "api/routes.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostMarks = 10'000;
constexpr std::size_t kLongestNote = 2000;

/// A mark as it was sent. With `all`, it names no person.
struct SentMark {
  Mark mark;
  bool all = false;
  const Lesson* lesson = nullptr;
};

Result<Attendance> read_status(const json::value& value, const std::string& path) {
  constexpr auto kFirst = static_cast<unsigned>(Attendance::excused);
  return read_index(value, path, std::span(kAttendanceNames).subspan(kFirst)).map([](unsigned index) {
    return static_cast<Attendance>(kFirst + index);
  });
}

Result<std::string> read_note(const json::value& value, const std::string& path) {
  const Result<std::string_view> text = read_text(value, path);
  if (!text) return refuse(text.error());
  if (text->size() > kLongestNote || text->find('\0') != std::string_view::npos)
    return refuse("bad_value", fmt::format("{} must be text of at most {} bytes", path, kLongestNote));
  return std::string(*text);
}

/// A time of day is the one that lies nearest the lesson.
Instant time_at(const json::value& value, const Lesson& lesson, const TimeZone& zone,
                const std::string& path) {
  constexpr std::size_t kLongestTimeOfDay = 5;
  if (!value.is_string() || value.get_string().size() > kLongestTimeOfDay)
    return need(read_time(value, zone, path));
  const LocalTime local = zone.date_of(lesson.time.from) + need(read_time_of_day(value, path));
  const Instant next_day = zone.instant_of(local + std::chrono::days{1});
  return next_day <= lesson.time.to ? next_day : zone.instant_of(local);
}

void check_person(const SentMark& sent, const Roster& roster, const std::string& what) {
  const Mark& mark = sent.mark;
  if (sent.all == !mark.person_id.empty())
    throw Refusal("missing_field", what + " gives either person_id or all");
  if (sent.all && !mark.status) throw Refusal("bad_value", what + " needs a status to give to all");
  const Member* member = roster.record_of(mark.person_id);
  if (sent.all || (member && sent.lesson->expects(*member))) return;
  throw Refusal("bad_value",
                fmt::format("{} is not in the group {} at the lesson on {}", in_quotes(mark.person_id),
                            in_quotes(sent.lesson->rules->group), format_date(mark.date)));
}

SentMark read_mark(const json::value& object, const std::string& where, const SiteHead& site,
                   LessonFinder& lessons) {
  const TimeZone& zone = site.rulebook->timezone();
  SentMark sent{{.marked_at = site.clock}};
  Mark& mark = sent.mark;
  const json::value* time = nullptr;
  need(read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "class") return store(mark.class_id, read_id(value, path));
    if (key == "date") return store(mark.date, read_date(value, path));
    if (key == "person_id") return store(mark.person_id, read_id(value, path));
    if (key == "all") return store(sent.all, read_flag(value, path));
    if (key == "status") return store(mark.status, read_status(value, path));
    if (key == "code") return store(mark.code, read_name(value, path));
    if (key == "note") return store(mark.note, read_note(value, path));
    if (key == "marked_at") return store(mark.marked_at, read_time(value, zone, path));
    if (key != "time")
      return unknown_field(path, "class, date, person_id, all, status, code, note, time and marked_at");
    time = &value;
    return {};
  }));
  const std::string what = where.empty() ? "a mark" : where;
  const json::value* date = object.get_object().if_contains("date");
  if (mark.class_id.empty() || !date || date->is_null() || !object.get_object().contains("status"))
    throw Refusal("missing_field", what + " needs class, date and status; a status of null withdraws it");
  mark.marked_at = std::min(mark.marked_at, site.clock);
  sent.lesson = &lessons.find(mark.class_id, mark.date);
  mark.date = sent.lesson->date;
  check_person(sent, site.rulebook->roster(), what);
  if (!mark.status) {
    mark.code = mark.note = "";
    return sent;
  }
  require_held(*sent.lesson);
  if (time) mark.time = time_at(*time, *sent.lesson, zone, where.empty() ? "time" : where + ".time");
  const bool counts_minutes = mark.status == Attendance::late || mark.status == Attendance::left_early;
  if (mark.time && counts_minutes &&
      (*mark.time < sent.lesson->time.from || *mark.time > sent.lesson->time.to)) {
    throw Refusal("bad_value", fmt::format("the time of {} must lie within the lesson, from {} to {}", what,
                                           format_local_time(sent.lesson->time.from, zone),
                                           format_local_time(sent.lesson->time.to, zone)));
  }
  return sent;
}

/// Replaces each mark for all by marks for those of whom nothing is known.
std::vector<Mark> spell_out(const Call& call, std::span<const SentMark> sent) {
  std::vector<Mark> marks;
  std::set<std::pair<const Lesson*, std::string_view>> named;
  std::map<std::tuple<Instant, std::string, Date>, const SentMark*> for_all;
  for (const SentMark& one : sent) {
    if (one.all) for_all[{one.lesson->time.from, one.mark.class_id, one.mark.date}] = &one;
    if (one.all) continue;
    marks.push_back(one.mark);
    named.emplace(one.lesson, one.mark.person_id);
  }
  if (for_all.empty()) return marks;
  std::vector<Lesson> lessons;
  lessons.reserve(for_all.size());
  for (const auto& [key, one] : for_all) lessons.push_back(*one->lesson);
  HistoryReader past = call.past();
  auto next = for_all.begin();
  take_registers(past, call.services.stores, lessons, [&](const Register& taken) {
    const SentMark& pattern = *next++->second;
    for (const Attendee& attendee : taken.people) {
      if (attendee.via == Attendee::Via::nothing && !attendee.mark && !attendee.excused &&
          !named.contains({pattern.lesson, attendee.person_id}))
        marks.emplace_back(pattern.mark).person_id = attendee.person_id;
    }
    if (marks.size() > kMostMarks)
      throw Refusal("too_large", "that makes over 10,000 marks; send fewer lessons at once");
  });
  return marks;
}

Answer put_marks(Call& call) {
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const json::value body = call.body();
  LessonFinder lessons(call, site);
  std::vector<SentMark> sent;
  if (!body.is_array()) {
    sent.push_back(read_mark(body, "", site, lessons));
  } else if (body.get_array().size() > kMostMarks) {
    throw Refusal("too_large", "a request takes at most 10,000 marks");
  } else {
    for (const json::value& item : body.get_array())
      sent.push_back(read_mark(item, fmt::format("marks[{}]", sent.size()), site, lessons));
  }
  std::vector<Mark> marks = spell_out(call, sent);
  for (Mark& mark : marks) mark.marked_by = call.actor();
  const std::int64_t stored = call.services.stores.marks.put(site, marks, site.clock);
  return http::json_response({{"stored", stored}, {"superseded", std::ssize(marks) - stored}});
}

}  // namespace

Routes mark_routes() {
  return {{"PUT",
           "/v1/sites/{site}/marks",
           Callers::teachers,
           {},
           Route::Runs::on_worker,
           despite_erasures<put_marks>}};
}

}  // namespace headcount
