#pragma once

#include <span>

#include "counting/rulebook.hpp"

namespace headcount {

/// One meeting of a class. It points into the rulebook of its Timetable.
struct Lesson {
  /// Another lesson in the same zone, just before or after this one. A swipe by someone in its group is for
  /// the earlier of the two until `changeover`, and then for the later.
  struct Neighbour {
    const std::string* group;
    Instant changeover;
  };

  std::string class_id;  ///< Empty where a window is judged as one lesson.
  Date date;             ///< The date in the timetable, even if the lesson was moved.
  Window time;
  std::string zone_id;
  const ClassSettings* rules = nullptr;   ///< The class as it was on that date.
  const ClassSettings* latest = nullptr;  ///< The class as it is or last was, for its name and teachers.
  bool cancelled = false;
  bool moved = false;
  /// Whoever is in the group at this moment is expected. It is late in the lesson, so that a pupil can be
  /// added while the lesson is under way.
  Instant roll_time;
  std::vector<Neighbour> earlier, later;

  bool is_in_group(const Member& member, std::string_view group) const;
  bool expects(const Member& member) const { return is_in_group(member, rules->group); }
  bool is_taught_by(std::string_view key_name) const { return latest->is_taught_by(key_name, date); }
  /// The substitute, if the lesson has one.
  const std::string& teacher() const;
  /// Returns the times at which a swipe by this person is for this lesson. `member` may be null.
  Window swipe_window(const Member* member) const;
};

/// The lessons that a site's classes give. Immutable.
class Timetable {
 public:
  /// `changes` must have all that move a lesson from or to the dates that will be asked for.
  Timetable(SharedRulebook rulebook, std::span<const LessonChange> changes);

  /// Returns the class as it is or last was, or null if the site never had it.
  const ClassSettings* latest(std::string_view class_id) const;
  /// Returns the lesson that has this date in the timetable, without its neighbours.
  std::optional<Lesson> find(const std::string& class_id, Date date) const;
  /// Returns the lessons that start in the window, cancelled ones too, in order of their starts.
  std::vector<Lesson> lessons(Window window) const;

 private:
  const ClassSettings* rules_on(const std::string& class_id, Date date) const;
  std::optional<Lesson> lesson_of(const std::string& class_id, const ClassSettings& latest, Date date) const;

  SharedRulebook rulebook_;
  std::map<std::pair<Date, std::string>, LessonChange> changes_;
};

/// Whether a swipe at a kiosk by someone who is inside the zone announces their next lesson there, and is no
/// exit. `lessons` are those around `time`, and `last_seen` is the person's swipe before.
bool is_swipe_for_next_lesson(std::span<const Lesson> lessons, const Member& member, std::string_view zone_id,
                              Instant time, Instant last_seen, const TimeZone& zone);

}  // namespace headcount
