#include "jobs/absence_job.hpp"

#include "history/attendance.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// An absence is raised only this long after its lesson's start.
constexpr Duration kWatched = 24h;

/// An absence that holds, and whether it is time to tell of it.
using Findings = std::map<Absence, bool>;

void find_absences(const Register& taken, Instant now, Findings& findings) {
  const Lesson& lesson = taken.lesson;
  const bool watched = now - lesson.time.from < kWatched;
  if (taken.status == Register::Status::not_taken && std::ranges::any_of(taken.people, &Attendee::member))
    findings[{lesson.date, lesson.class_id}] =
        watched && now >= std::min(lesson.time.from + 15min, lesson.time.to);
  // While a teacher works down the list, those further down are not absent yet.
  const bool being_marked = std::ranges::any_of(
      taken.people, [&](const Attendee& one) { return one.mark && now - one.mark->marked_at < 1min; });
  const bool past_grace = now > std::min(lesson.time.from + lesson.rules->grace, lesson.time.to);
  for (const Attendee& attendee : taken.people) {
    if (attendee.status != Attendance::absent) continue;
    findings[{lesson.date, lesson.class_id, std::string(attendee.person_id)}] =
        watched && past_grace && (attendee.mark || !being_marked) && !attendee.member->is_leaver();
  }
}

}  // namespace

void AbsenceJob::run(const std::stop_token& stop) {
  const Steady::time_point began = Steady::now();
  if (began < next_run_ || !stores_.clock.agrees() || !stores_.absences.wanted()) return;
  jobs_.run_each([&](Site& site, Steady::time_point& next_full) {
    if (!is_this_nodes_job(stores_, site) || !site.state()->head.rulebook->has_timetable()) return;
    const bool full = began >= next_full;
    try {
      review(site, full ? kMemory + kWatched : kWatched, stop);
    } catch (const Cancelled&) {
      return;
    }
    if (full) next_full = began + 1min;
  });
  // However many schools there are, this takes at most a tenth of a core.
  next_run_ = began + 10 * (Steady::now() - began);
}

void AbsenceJob::review(Site& site, Duration reach, const std::stop_token& stop) const {
  ReplayBudget::Lease lease(*stores_.replay_budget, "absence job", stop);
  HistoryReader past = site.past(stores_);
  past.charge_to(&lease);
  const SiteHead& head = past.site();
  const std::vector<Absence> told = stores_.absences.told(head.key);
  std::set<std::pair<Date, std::string_view>> told_lessons;
  for (const Absence& absence : told) told_lessons.emplace(absence.date, absence.class_id);

  const Window window{head.clock - reach, head.clock};
  const Timetable timetable = timetable_of(stores_, head, {head.clock - 2 * kMemory, head.clock});
  std::vector<Lesson> lessons = timetable.lessons(window);
  std::erase_if(lessons, [&](const Lesson& lesson) {
    return head.clock - lesson.time.from >= kWatched &&
           !told_lessons.contains({lesson.date, lesson.class_id});
  });
  Findings findings;
  take_registers(past, stores_, lessons,
                 [&](const Register& taken) { find_absences(taken, head.clock, findings); });

  const Date oldest =
      std::max(stores_.lessons.kept_from(head.key), past.rulebook().attendance_limit(head.clock));
  std::vector<Absence> raised, retracted;
  for (const Absence& absence : told) {
    if (findings.erase(absence) > 0 || absence.date < oldest || absence.person_id.starts_with(kAliasPrefix))
      continue;
    const std::optional<Lesson> lesson = timetable.find(absence.class_id, absence.date);
    if (!lesson || lesson->time.from >= window.from) retracted.push_back(absence);
  }
  for (const auto& [absence, due] : findings) {
    if (due) raised.push_back(absence);
  }
  stores_.absences.tell(head, raised, retracted);
}

}  // namespace headcount
