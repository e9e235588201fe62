#include "cli/demo/demo.hpp"

#include <algorithm>

#include "cli/demo/school.hpp"
#include "formats/ids.hpp"
#include "history/attendance.hpp"
#include "ingest/edits/amendments.hpp"

namespace headcount::demo {
namespace {

using namespace std::chrono_literals;

constexpr double kFullTurnout = 0.95;

/// By weekday, from Sunday. There are clubs at the weekend.
constexpr std::array kTurnouts{0.06, 0.94, 0.97, 0.95, 0.96, 0.88, 0.2};

}  // namespace

Demo::Demo(const Stores& stores, Writer& writer, std::shared_ptr<Site> site)
    : stores_(stores), writer_(writer), site_(std::move(site)), people_(school_roster()) {
  const SharedRulebook given = site_->state()->head.rulebook;
  const TimeZone& zone = given->timezone();
  const Instant now = stores_.now();
  const auto today = std::chrono::floor<std::chrono::days>(zone.local_of(now));
  const std::chrono::weekday weekday(today);
  const SiteSettings settings = school_settings(given->settings().timezone, today);
  change_settings(writer_, *site_, [&](const SiteHead&) -> const SiteSettings& { return settings; })
      .and_then([&] {
        return change_roster(writer_, *site_, [&](const SiteHead&) { return RosterChange{people_}; });
      })
      .or_else([](const auto& error) { throw std::runtime_error(error.message); });

  Instant opening = zone.instant_of(today + kOpening);
  if (now < opening + 20min || now > opening + 6h)
    opening = std::chrono::floor<std::chrono::minutes>(now) - 110min;
  for (auto day = today - kPast; day <= today; ++day) {
    const Instant opened = zone.instant_of(day + kOpening);
    const std::chrono::weekday then(day);
    const double turnout = then == weekday ? kFullTurnout : kTurnouts.at(then.c_encoding());
    if (opened + kDayLength <= opening) send(school_day(people_, opened, turnout), Age::past);
  }
  today_ = school_day(people_, opening, kFullTurnout);
  catch_up();
  keep_registers(opening);
}

void Demo::keep_registers(Instant opening) const {
  const SiteHead site = site_->head_at(stores_.now());
  const TimeZone& zone = site.rulebook->timezone();
  const Date today = zone.date_of(site.clock);
  std::vector<LessonChange> moves;
  for (const auto& [id, weekly] : site.rulebook->settings().classes) {
    const LocalTime start = zone.local_of(opening + (weekly.start - kOpening));
    const Date day = std::chrono::floor<std::chrono::days>(start);
    if (start != today + weekly.start)
      moves.push_back({id, today, false, day, std::chrono::floor<std::chrono::minutes>(start - day)});
  }
  stores_.lessons.put_changes(site.key, moves);

  // Of those whom the doors missed, a few were there without their card, and a few were ill.
  const Window past{site.clock - kPast, std::min(opening, zone.instant_of(today))};
  HistoryReader reader = site_->past(stores_);
  std::vector<Mark> marks;
  take_registers(
      reader, stores_, timetable_of(stores_, site, past).lessons(past), [&](const Register& taken) {
        const Lesson& lesson = taken.lesson;
        for (const Attendee& attendee : taken.people) {
          const auto lot =
              (std::hash<std::string_view>{}(attendee.person_id) + lesson.date.time_since_epoch().count()) %
              5;
          if (attendee.status != Attendance::absent || lot > 1) continue;
          marks.push_back({lesson.class_id, lesson.date, std::string(attendee.person_id),
                           lot == 0 ? Attendance::present : Attendance::excused, lot == 0 ? "" : "I",
                           lot == 0 ? "Forgot their card" : "Ill", std::nullopt, lesson.teacher(),
                           lesson.time.from + 10min});
        }
      });
  stores_.marks.put(site, marks, site.clock);
}

void Demo::catch_up() {
  const Instant now = stores_.now();
  if (today_.empty()) today_ = school_day(people_, now, kFullTurnout);
  const auto later = std::ranges::upper_bound(today_, now, {}, &Swipe::arrives);
  // A backlog would pass for readers whose clocks are behind.
  const auto recent = std::ranges::upper_bound(today_, now - 30s, {}, &Swipe::arrives);
  if (recent != today_.begin()) send({today_.begin(), recent}, Age::today);
  if (later != recent) send({recent, later}, Age::live);
  today_.erase(today_.begin(), later);
}

void Demo::send(std::span<const Swipe> swipes, Age age) const {
  std::string lines;
  for (const Swipe& swipe : swipes) (lines += swipe.json) += '\n';
  Submission submission = read_submission(site_, std::move(lines), Framing::ndjson, new_trace_id()).value();
  submission.hears_devices = age == Age::live;
  submission.lists_rejections = age != Age::past;
  // What cannot be stored is lost, as from a real door with no memory.
  static_cast<void>(writer_.submit_and_wait(std::move(submission)));
}

}  // namespace headcount::demo
