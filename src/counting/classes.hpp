#pragma once

// A site's classes as they are now, what they were before, and how an edit keeps the past.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counting/time.hpp"

namespace headcount {

/// What shows that someone was at a lesson.
enum class Evidence : std::uint8_t {
  /// The person was within the zone. This suits zones where exits are recorded.
  stay,
  /// The person was within the zone after an `in` or a roll call there for this lesson. Where exits are never
  /// recorded, everyone who swiped for an earlier lesson still seems to be inside, so a stay alone shows
  /// nothing.
  swipe,
};

/// A second teacher, for the lessons in [from, until).
struct Substitute {
  std::string teacher;
  Date from = kMinDate, until = kMaxDate;

  bool covers(Date date) const { return !teacher.empty() && from <= date && date < until; }
  bool operator==(const Substitute&) const = default;
};

/// A recurring time at which a group is expected in a zone.
struct ClassSettings {
  std::string name;
  std::string group;
  std::string zone_id;
  std::vector<std::chrono::weekday> days;
  TimeOfDay start{};
  TimeOfDay end{};  ///< An end at or before `start` is on the next day.
  /// Coming this long after the start is not late, and leaving this long before the end is not early.
  Duration grace = std::chrono::minutes{5};
  /// How long before the start a swipe counts for the lesson.
  Duration early = std::chrono::minutes{30};
  std::optional<Evidence> evidence;  ///< If unset, it follows from how the zone's readers are used.
  Date from = kMinDate;
  Date until = kMaxDate;        ///< The first day without the class.
  std::chrono::weeks every{1};  ///< Counted from the week of `from`. Weeks start on Monday.
  std::string teacher;          ///< The name of a key.
  Substitute substitute;

  bool meets_on(Date date) const;
  /// Whether the key with this name, in any letter case, has the class on `date`, or without one on any day.
  bool is_taught_by(std::string_view key_name, std::optional<Date> date = {}) const;
  bool operator==(const ClassSettings&) const = default;
};
using Classes = std::map<std::string, ClassSettings, std::less<>>;

/// What a class was before `until`, and since the entry before. Without `was`, there was no such class.
struct FormerClass {
  Date until;
  std::optional<ClassSettings> was;

  bool operator==(const FormerClass&) const = default;
};
/// By class, oldest first. The class in the settings holds from the last `until` on.
using FormerClasses = std::map<std::string, std::vector<FormerClass>, std::less<>>;

/// One lesson is cancelled, or differs from its class in the fields that are set.
struct LessonChange {
  std::string class_id;
  Date date;  ///< The lesson's date in the timetable.
  bool cancelled = false;
  std::optional<Date> new_date;
  std::optional<TimeOfDay> start, end;  ///< A start without an end keeps the lesson's length.
  std::string zone_id;

  bool operator==(const LessonChange&) const = default;
};

/// From when an edit of the classes holds.
struct ClassEditDates {
  Date today;
  /// Whether the class's lesson of today has been taken and is over.
  std::function<bool(const std::string& class_id)> is_done_today;
  std::optional<Date> back_dated;
  std::set<std::string> named;  ///< These classes are back-dated even if they do not change.
};

/// Returns the new entries of FormerClasses for those classes whose entries an edit changes.
FormerClasses former_classes_after(const FormerClasses& former, const Classes& before, const Classes& after,
                                   const ClassEditDates& dates);

}  // namespace headcount
