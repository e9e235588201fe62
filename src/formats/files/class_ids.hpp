#pragma once

#include <span>
#include <string>
#include <vector>

#include "counting/classes.hpp"
#include "formats/files/listed_class.hpp"

namespace headcount::files {

/// Returns an id for each listed class: its own, or that of the site's class which it continues, or a new one
/// such as "3b-maths-tue".
std::vector<std::string> class_ids_for(std::span<const ListedClass> listed, const Classes& classes,
                                       const FormerClasses& former, bool replace);

}  // namespace headcount::files
