#pragma once

// Works out what a timetable file changes at a site. It stores nothing.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "counting/rulebook.hpp"
#include "formats/files/header.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

struct TimetableTarget {
  const Rulebook& site;
  std::span<const LessonChange> stored;    ///< The site's cancelled and moved lessons.
  std::span<const std::string> key_names;  ///< Empty if the server has no keys.
  Date since;  ///< The lessons that the site has before this day stay as they are.
  bool replace = false;
};

struct TimetableMerge {
  Classes classes;                     ///< All that the site then has.
  std::set<std::string> ids;           ///< The file's classes.
  std::vector<LessonChange> changes;   ///< Only those that are not stored yet.
  std::vector<LessonChange> restored;  ///< The stored changes that the file undoes.
  std::vector<TimetableWarning> warnings;
};

/// Refuses a class that the settings could not hold. If a new class needs a column that the file lacks, the
/// code is "no_header" and `missing` is filled.
Result<TimetableMerge> merge_timetable(const ListedTimetable& file, const TimetableTarget& target,
                                       MissingColumns& missing);

}  // namespace headcount::files
