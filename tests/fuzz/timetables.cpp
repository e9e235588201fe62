// The input is a timetable: a spreadsheet as CSV, or a calendar.

#include "checks.hpp"
#include "formats/files/timetable_file.hpp"
#include "formats/files/timetable_merge.hpp"
#include "targets.hpp"

namespace headcount::fuzz {

void try_timetables(std::string_view input) {
  const Rulebook before(site());
  files::MissingColumns missing;
  const Result<files::ListedTimetable> file = files::read_timetable_file(input, {}, before, {}, missing);
  if (!accepted(file)) return;
  const Result<files::TimetableMerge> first = files::merge_timetable(*file, {.site = before}, missing);
  if (!accepted(first)) return;
  for (const files::TimetableWarning& warning : first->warnings)
    require(is_utf8(warning.subject) && is_utf8(warning.message), "a warning is UTF-8", warning.message);
  for (const LessonChange& change : first->changes)
    require(first->classes.at(change.class_id).meets_on(change.date), "a change is of a lesson that exists");

  SiteSettings settings = site();
  settings.classes = first->classes;
  const Rulebook after(settings);
  const Result<files::TimetableMerge> second =
      files::merge_timetable(*file, {.site = after, .stored = first->changes, .replace = true}, missing);
  require(second && second->classes == first->classes && second->changes.empty() && second->restored.empty(),
          "the same file changes nothing the second time");
}

}  // namespace headcount::fuzz
