#pragma once

// Gathers what is known of lessons from the journal and the tables, and has each one judged.

#include "counting/register.hpp"
#include "history/history_reader.hpp"
#include "storage/tables.hpp"

namespace headcount {

/// Returns the site's timetable, good for the lessons in and around the window.
Timetable timetable_of(const Tables& tables, const SiteHead& site, Window window);

/// Visits the register of each lesson, which must be in order of their starts. A register is valid only
/// during its visit. Returns false, and visits nothing, for a lesson with no class in an unknown zone, where
/// all would be absent.
bool take_registers(HistoryReader& past, const Tables& tables, std::span<const Lesson> lessons,
                    const std::function<void(const Register&)>& visit);

/// Returns the classes whose lesson of today has been taken and is over.
std::set<std::string> classes_done_today(HistoryReader& past, const Tables& tables);

/// Returns the swipes of the lessons that will lose them when the site gives up its events before `time`.
std::vector<LessonSwipes> swipes_to_keep(HistoryReader& past, const Tables& tables, Instant time);

}  // namespace headcount
