#pragma once

#include <vector>

#include "counting/problem.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// One lesson that a file lists with its date.
struct DatedLesson {
  ListedClass details;  ///< Its days and dates are not set.
  Date date;
  bool cancelled = false;
};

/// Adds the classes that give exactly these lessons: one for each group, name, teacher, weekday and time. A
/// week that has no lesson is cancelled, and a lesson in another room than usual is moved.
Result<void> fold_lessons(std::vector<DatedLesson> lessons, std::vector<ListedClass>& classes);

/// Whether a folded class lists some of the lessons of `known`, which also has lessons outside the file's
/// dates.
bool is_excerpt_of(const ListedClass& folded, const ClassSettings& known);

/// Returns `known` with the changes that give the excerpt's lessons within the file's dates.
ListedClass laid_over(const ListedClass& excerpt, const ClassSettings& known);

}  // namespace headcount::files
