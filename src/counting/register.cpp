#include "counting/register.hpp"

#include <algorithm>

namespace headcount {
namespace {

using enum Attendance;

template <class T>
const T* entry_of(std::span<const T> sorted, std::string_view person_id) {
  const auto found = std::ranges::lower_bound(sorted, person_id, std::less<>{}, &T::person_id);
  return found == sorted.end() || found->person_id != person_id ? nullptr : &*found;
}

/// The part of the lesson so far that lies between two times.
Duration time_in(const Lesson& lesson, Instant from, Instant to, Instant now) {
  return std::max(Duration::zero(), std::min({to, lesson.time.to, now}) - std::max(from, lesson.time.from));
}

Attendee seen_as(const Sighting& sighting) {
  return {.person_id = sighting.person_id,
          .via = Attendee::Via::swipe,
          .arrived = sighting.arrived,
          .left = sighting.left,
          .time = sighting.time};
}

/// A scan shows the person in the room, before the doors did or after they saw them leave.
void add_check_in(Attendee& attendee, const Lesson& lesson, Instant scanned, Instant now) {
  if (!attendee.arrived || scanned < *attendee.arrived) {
    attendee.time += time_in(lesson, scanned, attendee.arrived.value_or(kNever), now);
    attendee.arrived = scanned;
    attendee.via = Attendee::Via::qr;
  } else if (attendee.left && *attendee.left < scanned) {
    attendee.time += time_in(lesson, scanned, kNever, now);
    attendee.left.reset();
    attendee.via = Attendee::Via::qr;
  }
}

/// Where the mark gives no time, the doors' time stands if it fits the mark.
void apply_mark(Attendee& attendee, const Mark& mark, Attendance status, const Lesson& lesson, Instant now) {
  attendee.mark = &mark;
  attendee.status = status;
  attendee.excused |= status == excused;
  if (!attended(status) || attendee.late != (status == late)) attendee.arrived.reset();
  if (status != left_early || !attendee.left_early) attendee.left.reset();
  if (attended(status) && mark.time) (status == left_early ? attendee.left : attendee.arrived) = mark.time;
  attendee.late = status == late;
  attendee.left_early = status == left_early;
  const Duration grace = lesson.rules->grace;
  const Instant from = attendee.late ? attendee.arrived.value_or(lesson.time.from + grace) : kMinTime;
  const Instant to = attendee.left_early ? attendee.left.value_or(lesson.time.to - grace) : kNever;
  attendee.time = attended(status) ? time_in(lesson, from, to, now) : Duration::zero();
}

Attendee judge_member(const Member& member, const Lesson& lesson, const LessonFacts& facts, Instant now) {
  const Sighting* sighting = entry_of<Sighting>(facts.swipes.people, member.person_id);
  Attendee attendee = sighting ? seen_as(*sighting) : Attendee{.person_id = member.person_id};
  attendee.member = &member;
  if (const CheckIn* scan = entry_of(facts.check_ins, member.person_id))
    add_check_in(attendee, lesson, scan->time, now);
  attendee.late = attendee.arrived && *attendee.arrived > lesson.time.from + lesson.rules->grace;
  attendee.left_early = attendee.left && *attendee.left < lesson.time.to - lesson.rules->grace;
  attendee.excused = std::ranges::any_of(facts.excuses, [&](const Excuse* excuse) {
    return excuse->person_id.empty() ? lesson.is_in_group(member, excuse->group)
                                     : excuse->person_id == member.person_id;
  });
  if (attendee.arrived) {
    attendee.status = attendee.late ? late : attendee.left_early ? left_early : present;
  } else {
    attendee.status = attendee.excused ? excused : absent;
  }
  attendee.unmarked = attendee.status;
  if (const Mark* mark = entry_of(facts.marks, member.person_id); mark && mark->status)
    apply_mark(attendee, *mark, *mark->status, lesson, now);
  return attendee;
}

/// Word in advance that someone will be away does not show that the lesson was held.
bool shows_lesson_held(const Attendee& attendee, const Lesson& lesson) {
  return attended(attendee.status) || attended(attendee.unmarked) ||
         (attendee.mark && attendee.mark->marked_at >= lesson.time.from);
}

}  // namespace

Register judge_lesson(const Lesson& lesson, const LessonFacts& facts, Instant now) {
  Register result{lesson, Register::Status::cancelled, facts.swipes.evidence};
  if (lesson.cancelled) return result;
  std::vector<Attendee>& people = result.people;
  bool taken = lesson.class_id.empty();
  for (const Member* member : facts.candidates) {
    if (lesson.expects(*member))
      taken |= shows_lesson_held(people.emplace_back(judge_member(*member, lesson, facts, now)), lesson);
  }
  const bool upcoming = now < lesson.time.from;
  result.status = upcoming ? Register::Status::upcoming
                  : taken  ? Register::Status::taken
                           : Register::Status::not_taken;
  if (result.status != Register::Status::taken) {
    for (Attendee& attendee : people) {
      if (!attended(attendee.unmarked)) attendee.unmarked = not_taken;
      if (!upcoming || !attendee.mark) attendee.status = attendee.unmarked;
    }
  }

  const std::size_t listed = people.size();
  for (const Sighting& sighting : facts.swipes.people) {
    if (entry_of<Attendee>(std::span(people).first(listed), sighting.person_id)) continue;
    Attendee& stranger = people.emplace_back(seen_as(sighting));
    stranger.status = stranger.unmarked = unlisted;
  }
  std::ranges::inplace_merge(people, people.begin() + static_cast<std::ptrdiff_t>(listed), {},
                             &Attendee::person_id);
  return result;
}

std::optional<double> AttendanceSum::rate() const {
  const auto count = [&](Attendance status) { return statuses.at(static_cast<std::size_t>(status)); };
  const std::int64_t came = count(present) + count(late) + count(left_early);
  const std::int64_t due = came + count(absent) + count(excused);
  return due == 0 ? std::nullopt : std::optional(static_cast<double>(came) / static_cast<double>(due));
}

}  // namespace headcount
