#pragma once

// What the readers of spreadsheets and calendars make of a timetable.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/classes.hpp"
#include "formats/files/fields.hpp"
#include "formats/files/name_index.hpp"

namespace headcount::files {

/// One class as a file describes it.
struct ListedClass {
  std::string id;     ///< Empty if the file gives none.
  std::string place;  ///< Where it stands in the file, such as "line 3".
  ClassSettings settings;
  /// The settings that the file gives. `start` stands for the end too, `until` for the last day, and `every`
  /// for the week.
  PerField<bool> has;
  std::vector<LessonChange> changes;  ///< Their `class_id` is empty.
  /// The file is a calendar or lists dates, so a lesson with no change is known to take place as usual.
  bool knows_each_lesson = false;
  /// For a class that is folded from single lessons: from the file's first such lesson to its last.
  std::optional<DateRange> covers;
};

struct TimetableWarning {
  std::string code, subject, message;
};

struct ListedTimetable {
  std::vector<ListedClass> classes;
  std::vector<TimetableWarning> skipped;
  std::vector<std::string> headings;  ///< Those of a spreadsheet's first header.
};

/// What a timetable's words and times are read against.
struct SiteNames {
  TimeZone timezone;
  NameIndex groups{"group"}, zones{"room"}, teachers{"teacher"};
  NameIndex subjects{"subject"};  ///< It starts empty, so that a file can correct a subject's spelling.
};

inline void sort_from_monday(std::vector<std::chrono::weekday>& days) {
  std::ranges::sort(days, {}, [](std::chrono::weekday day) { return day.iso_encoding(); });
}

/// Returns the Monday on which the date's week starts.
inline Date week_of(Date date) { return date - (std::chrono::weekday{date} - std::chrono::Monday); }

}  // namespace headcount::files
