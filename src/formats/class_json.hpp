#pragma once

#include "counting/classes.hpp"
#include "formats/json.hpp"

namespace headcount {

/// In the order of Evidence.
inline constexpr std::array<std::string_view, 2> kEvidenceNames{"stay", "swipe"};

/// Reads one class of the settings. `path` names it in messages.
Result<ClassSettings> read_class(const json::value& object, const std::string& path);
json::object to_json(const ClassSettings& weekly);

/// Reads {cancelled, date, start, end, zone_id}, and leaves the lesson's own class and date unset.
Result<LessonChange> read_lesson_change(const json::value& object);

}  // namespace headcount
