#include "formats/files/dated_lessons.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "formats/files/limits.hpp"

namespace headcount::files {
namespace {

using Series = std::vector<const DatedLesson*>;  ///< In order of their dates, which all differ.

auto slot_of(const DatedLesson& lesson) {
  const ClassSettings& weekly = lesson.details.settings;
  return std::tuple(std::string_view(weekly.group), std::string_view(weekly.name),
                    std::string_view(weekly.teacher), std::chrono::weekday{lesson.date}.iso_encoding(),
                    weekly.start, weekly.end, weekly.grace, weekly.early, weekly.evidence);
}

const std::string& room_of(const DatedLesson& lesson) { return lesson.details.settings.zone_id; }

/// Returns a lesson in the room that the series uses most.
const DatedLesson& usual_lesson(const Series& series) {
  std::map<std::string_view, int> uses;
  const DatedLesson* usual = series.front();
  for (const DatedLesson* lesson : series) {
    if (room_of(*lesson).empty()) continue;
    const int count = ++uses[room_of(*lesson)];
    if (count > uses[room_of(*usual)]) usual = lesson;
  }
  return *usual;
}

ListedClass class_of_series(const Series& series) {
  constexpr std::int64_t kLongestCycle = 52;
  ListedClass listed = usual_lesson(series).details;
  ClassSettings& weekly = listed.settings;
  weekly.from = series.front()->date;
  weekly.until = series.back()->date + std::chrono::days{1};
  weekly.days = {std::chrono::weekday{weekly.from}};
  std::int64_t weeks = 0;
  for (const DatedLesson* lesson : series) weeks = std::gcd(weeks, (lesson->date - weekly.from).count() / 7);
  weekly.every = std::chrono::weeks{weeks == 0 || weeks > kLongestCycle ? 1 : weeks};
  for (const Field field : {Field::days, Field::from, Field::until, Field::every}) listed.has[field] = true;
  listed.knows_each_lesson = true;

  Date next = weekly.from;
  for (const DatedLesson* lesson : series) {
    for (; next < lesson->date; next += weekly.every)
      listed.changes.push_back({.date = next, .cancelled = true});
    if (lesson->cancelled) {
      listed.changes.push_back({.date = next, .cancelled = true});
    } else if (!room_of(*lesson).empty() && room_of(*lesson) != weekly.zone_id) {
      listed.changes.push_back({.date = next, .zone_id = room_of(*lesson)});
    }
    next += weekly.every;
  }
  return listed;
}

}  // namespace

Result<void> fold_lessons(std::vector<DatedLesson> lessons, std::vector<ListedClass>& classes) {
  std::ranges::stable_sort(lessons, {}, [](const DatedLesson& lesson) {
    return std::tuple(slot_of(lesson), lesson.date, lesson.cancelled, std::string_view(room_of(lesson)));
  });
  std::vector<Series> all;
  std::size_t first_of_slot = 0;
  std::size_t layer = 0;  // Lessons at one time in several rooms go into as many classes.
  const DatedLesson* previous = nullptr;
  for (const DatedLesson& lesson : lessons) {
    const bool same_slot = previous && slot_of(*previous) == slot_of(lesson);
    const bool same_date = same_slot && previous->date == lesson.date;
    // A cancelled entry beside one that takes place was replaced by it.
    if (same_date && (lesson.cancelled || room_of(*previous) == room_of(lesson))) continue;
    if (!same_slot) first_of_slot = all.size();
    layer = same_date ? layer + 1 : 0;
    if (first_of_slot + layer == all.size()) all.emplace_back();
    all[first_of_slot + layer].push_back(&lesson);
    previous = &lesson;
  }
  DateRange covered{kMaxDate, kMinDate};
  for (const DatedLesson& lesson : lessons)
    covered = {std::min(covered.first, lesson.date), std::max(covered.last, lesson.date)};
  std::size_t changes = 0;
  for (const Series& series : all) {
    changes += classes.emplace_back(class_of_series(series)).changes.size();
    classes.back().covers = covered;
    if (changes > kMaxSingleLessons) return refuse(too_many_single_lessons());
  }
  return {};
}

bool is_excerpt_of(const ListedClass& folded, const ClassSettings& known) {
  const ClassSettings& row = folded.settings;
  if (!folded.covers ||
      (known.from >= folded.covers->first && known.until <= folded.covers->last + std::chrono::days{1}))
    return false;
  const bool is_single = row.until - row.from == std::chrono::days{1};
  const std::chrono::days none{0};
  return row.days == known.days && row.start == known.start && row.end == known.end &&
         (!folded.has[Field::teacher] || row.teacher == known.teacher) &&
         (week_of(row.from) - week_of(known.from)) % known.every == none &&
         (is_single || row.every % known.every == none);
}

ListedClass laid_over(const ListedClass& excerpt, const ClassSettings& known) {
  const ClassSettings& row = excerpt.settings;
  ListedClass whole = excerpt;
  ClassSettings& weekly = whole.settings;
  weekly.from = std::min(known.from, row.from);
  weekly.until = std::max(known.until, row.until);
  weekly.every = known.every;
  weekly.zone_id = known.zone_id;
  whole.changes.clear();
  auto listed = excerpt.changes.begin();
  const DateRange covered = excerpt.covers.value_or(DateRange{});
  for (Date date = covered.first; date <= covered.last; date += std::chrono::days{1}) {
    if (!weekly.meets_on(date)) continue;
    LessonChange change{.date = date, .zone_id = row.zone_id};
    if (!row.meets_on(date)) change = {.date = date, .cancelled = true};
    if (listed != excerpt.changes.end() && listed->date == date) change = *listed++;
    if (change.zone_id == known.zone_id) change.zone_id.clear();
    if (change != LessonChange{.date = date}) whole.changes.push_back(std::move(change));
  }
  return whole;
}

}  // namespace headcount::files
