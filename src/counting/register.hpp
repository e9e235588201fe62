#pragma once

// Judges one lesson from its swipes, check-ins, marks and excuses.

#include <array>
#include <span>

#include "counting/timetable.hpp"

namespace headcount {

/// Permission to be absent, for one person or a whole group.
struct Excuse {
  std::int64_t id = 0;
  std::string person_id;
  std::string group;
  Window window;
  std::string reason;

  bool operator==(const Excuse&) const = default;
};

/// A person with no mark gets the first status that applies. The numbers are stored.
enum class Attendance : std::uint8_t { unlisted, not_taken, excused, absent, late, left_early, present };
inline constexpr std::array<std::string_view, 7> kAttendanceNames{
    "unlisted", "not_taken", "excused", "absent", "late", "left_early", "present"};
constexpr std::string_view name_of(Attendance status) {
  return kAttendanceNames.at(static_cast<std::size_t>(status));
}
constexpr bool attended(Attendance status) { return status >= Attendance::late; }

/// A teacher's word on one person at one lesson.
struct Mark {
  std::string class_id;
  Date date;
  std::string person_id;
  /// Unset once the mark is withdrawn. The withdrawal is kept, so that an older mark that has waited offline
  /// cannot undo it.
  std::optional<Attendance> status;
  std::string code, note;
  std::optional<Instant> time;  ///< When the person came, or for `left_early` went.
  std::string marked_by;
  Instant marked_at;
};

/// A person's phone scanned a lesson's code.
struct CheckIn {
  std::string class_id;
  Date date;
  std::string person_id;
  Instant time;
};

/// What the doors know of one person at one lesson.
struct Sighting {
  std::string person_id;
  Instant arrived;
  /// Set only if an event took the person out before the end, and they did not come back.
  std::optional<Instant> left;
  Duration time{};  ///< The time spent in the lesson so far.

  bool operator==(const Sighting&) const = default;
};

/// What the doors know of one lesson.
struct LessonSwipes {
  std::string class_id;
  Date date;
  Evidence evidence = Evidence::swipe;
  std::vector<Sighting> people;  ///< Sorted by id.
};

struct Attendee {
  enum class Via : std::uint8_t { nothing, swipe, qr };

  std::string_view person_id;
  const Member* member = nullptr;  ///< Null unless the person is expected.
  Attendance status = Attendance::absent;
  Attendance unmarked = Attendance::absent;  ///< The status without the mark.
  Via via = Via::nothing;                    ///< What `unmarked` rests on.
  const Mark* mark = nullptr;
  bool late = false;
  bool left_early = false;
  bool excused = false;
  std::optional<Instant> arrived, left;
  Duration time{};
};

/// A lesson and its people. It points into what it was judged from.
struct Register {
  enum class Status : std::uint8_t { upcoming, taken, not_taken, cancelled };

  const Lesson& lesson;
  Status status = Status::not_taken;
  Evidence evidence = Evidence::swipe;
  std::vector<Attendee> people;  ///< The group, and whoever else was there, by id.
};

/// All that is known of one lesson. Each list is sorted by person, but for the excuses.
struct LessonFacts {
  std::span<const Member* const> candidates;  ///< Everyone who was ever in the group.
  const LessonSwipes& swipes;
  std::span<const CheckIn> check_ins;
  std::span<const Mark> marks;
  std::span<const Excuse* const> excuses;
};

Register judge_lesson(const Lesson& lesson, const LessonFacts& facts, Instant now);

/// The number of lessons, or of people, with each status.
struct AttendanceSum {
  std::array<std::int64_t, kAttendanceNames.size()> statuses{};
  Duration time{};

  void add(const Attendee& attendee) {
    ++statuses.at(static_cast<std::size_t>(attendee.status));
    time += attendee.time;
  }
  /// The share attended of those attended, absent and excused. Nothing if there are none.
  std::optional<double> rate() const;
};

}  // namespace headcount
