#pragma once

// An invented school. Nobody in it exists.

#include <chrono>
#include <string>
#include <vector>

#include "counting/roster.hpp"
#include "counting/settings.hpp"

namespace headcount::demo {

/// The doors open at this time on an ordinary day, and the first lesson is half an hour later.
inline constexpr TimeOfDay kOpening = std::chrono::hours{8};

inline constexpr std::chrono::days kPast{14};

/// There are lessons from Monday to Friday, and on the weekday of `date` as well.
SiteSettings school_settings(const std::string& timezone, Date date);
std::vector<Member> school_roster();

/// Where someone on the roster spends most of the day.
std::string room_of(const Member& member);
/// The hour of the day, counted from 0, in which someone has lunch.
int lunch_of(const Member& member);

}  // namespace headcount::demo
