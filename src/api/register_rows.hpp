#pragma once

// Lessons and their people as JSON.

#include "counting/register.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Adds the number with each status, `minutes` and `rate`.
void write_sum(json::object& row, const AttendanceSum& sum);

json::object lesson_row(const Register& taken, const AttendanceSum& sum, const TimeZone& zone);

/// `phone_bound` is when the person's phone was bound, if they have one.
json::object attendee_row(const Attendee& attendee, const Lesson& lesson, std::optional<Instant> phone_bound,
                          const Rulebook& rulebook);

}  // namespace headcount
